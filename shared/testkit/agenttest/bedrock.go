package agenttest

import (
	"encoding/binary"
	"hash/crc32"
	"net/http"
)

// writeBedrockStream sends the events of the Messages API as Bedrock does: each in a binary frame of AWS's event stream.
func writeBedrockStream(w http.ResponseWriter, events []any) {
	var headers []byte
	for _, header := range [][2]string{
		{":event-type", "chunk"}, {":content-type", "application/json"}, {":message-type", "event"},
	} {
		const textValue = 7
		headers = append(append(append(headers, byte(len(header[0]))), header[0]...), textValue)
		headers = append(binary.BigEndian.AppendUint16(headers, uint16(len(header[1]))), header[1]...)
	}
	withChecksum := func(data []byte) []byte { return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)) }
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for _, event := range events {
		const lengthsAndChecksums = 16
		payload := encode(object{"bytes": []byte(encode(event))})
		frame := binary.BigEndian.AppendUint32(nil, uint32(lengthsAndChecksums+len(headers)+len(payload)))
		frame = withChecksum(binary.BigEndian.AppendUint32(frame, uint32(len(headers))))
		_, _ = w.Write(withChecksum(append(append(frame, headers...), payload...))) // the client may have left
	}
}
