// Package runtimetest gives tests real model servers and a model small enough to generate.
package runtimetest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"unicode"
)

// TrainedWindow is the context length that the model claims.
const TrainedWindow = 131072

const width = 64 // of every layer

// The codes of GGUF's value types, and of its token types.
const (
	typeUint32, typeInt32, typeFloat32, typeString, typeArray uint32 = 4, 5, 6, 8, 9
	normalToken, unknownToken, controlToken, byteToken        int32  = 1, 2, 3, 6
)

const chatTemplate = "{% for m in messages %}{{ m['role'] + ': ' + m['content'] + '\\n' }}{% endfor %}assistant: "

// A section is the metadata, or the index of tensors, of a GGUF file.
type section struct {
	entries uint64
	data    []byte
}

func put(data []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			data = append(put(data, uint64(len(text))), text...)
		} else {
			data, _ = binary.Append(data, binary.LittleEndian, value) // all have a fixed size
		}
	}
	return data
}

func (s *section) add(values ...any) { s.entries, s.data = s.entries+1, put(s.data, values...) }

// Model returns a one-layer llama model in GGUF with random weights. It makes a
// token of each character, knows no tools, and babbles letters until it is stopped.
func Model() []byte {
	tokens, kinds := []any{"<unk>", "<s>", "</s>"}, []int32{unknownToken, controlToken, controlToken}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, byteToken)
	}
	tokens, kinds = append(tokens, "▁"), append(kinds, normalToken) // a space
	for c := '!'; c <= '~'; c++ {
		tokens, kinds = append(tokens, string(c)), append(kinds, normalToken)
	}
	count := uint64(len(tokens))

	var meta section
	meta.add("general.architecture", typeString, "llama")
	meta.add("general.file_type", typeUint32, uint32(0))
	meta.add("llama.context_length", typeUint32, uint32(TrainedWindow))
	meta.add("llama.embedding_length", typeUint32, uint32(width))
	meta.add("llama.feed_forward_length", typeUint32, uint32(width))
	meta.add("llama.block_count", typeUint32, uint32(1))
	meta.add("llama.attention.head_count", typeUint32, uint32(1))
	meta.add("llama.attention.head_count_kv", typeUint32, uint32(1))
	meta.add("llama.attention.layer_norm_rms_epsilon", typeFloat32, float32(1e-5))
	meta.add("tokenizer.chat_template", typeString, chatTemplate)
	meta.add("tokenizer.ggml.model", typeString, "llama")
	meta.add(append([]any{"tokenizer.ggml.tokens", typeArray, typeString, count}, tokens...)...)
	meta.add("tokenizer.ggml.scores", typeArray, typeFloat32, count, make([]float32, count))
	meta.add("tokenizer.ggml.token_type", typeArray, typeInt32, count, kinds)

	index, weights := tensors(len(tokens), func(token int) bool {
		return kinds[token] == normalToken && unicode.IsLetter([]rune(tokens[token].(string))[0])
	})
	file := put([]byte("GGUF"), uint32(3), index.entries, meta.entries, meta.data, index.data)
	const alignment = 32 // every tensor's size is a multiple of it
	return put(file, make([]byte, -len(file)&(alignment-1)), weights)
}

func tensors(vocabulary int, speakable func(token int) bool) (index section, weights []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(int, int) float32 { return random.Float32()/10 - 0.05 }
	add := func(name string, rows int, value func(row, column int) float32) {
		shape := []uint64{width, uint64(rows)}[:min(rows, 2)]
		index.add(name+".weight", uint32(len(shape)), shape, uint32(0), uint64(len(weights)))
		for i := range rows * width {
			weights = put(weights, value(i/width, i%width))
		}
	}
	// Every embedding has a large first channel, by which the output layer
	// rules out all but letters: stray bytes would not be valid UTF-8.
	add("token_embd", vocabulary, func(_, column int) float32 {
		if column == 0 {
			return 2
		}
		return noise(0, 0)
	})
	add("output", vocabulary, func(token, column int) float32 {
		if column == 0 && !speakable(token) {
			return -8
		}
		return noise(0, 0)
	})
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		add(name, 1, func(int, int) float32 { return 1 })
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		add("blk.0."+name, width, noise)
	}
	return index, weights
}
