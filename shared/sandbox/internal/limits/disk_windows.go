package limits

import "io/fs"

func stored(info fs.FileInfo) int64 { return info.Size() }
