package record

// SourceDiffFile is DiffFile as it applies to the source's commit, where the setup made that differ.
const SourceDiffFile = "source.patch"
