// Package manifest names content by its SHA-256: bytes, files, folder trees and
// JSON documents. Every digest has the form "sha256:" plus 64 hex digits.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
)

const prefix = "sha256:"

// Bytes returns the digest of data.
func Bytes(data []byte) string {
	sum := sha256.Sum256(data)
	return format(sum[:])
}

const bufferSize = 32 << 10

// buffers spares each of many small files the clearing of a buffer far larger than itself.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Reader returns the digest and size of all that r yields.
func Reader(r io.Reader) (digest string, size int64, err error) {
	hash := sha256.New()
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	// The wrapper hides a file's WriteTo, which would make a buffer of its own.
	if size, err = io.CopyBuffer(hash, struct{ io.Reader }{r}, buffer[:]); err != nil {
		return "", 0, err
	}
	return format(hash.Sum(nil)), size, nil
}

// File returns the digest and size of the file at path.
func File(path string) (digest string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	return Reader(file)
}

// Document returns the digest of v's [Canonical] JSON.
func Document(v any) (string, error) {
	data, err := Canonical(v)
	if err != nil {
		return "", err
	}
	return Bytes(data), nil
}

// Hex returns digest without its "sha256:".
func Hex(digest string) string { return strings.TrimPrefix(digest, prefix) }

// Name returns the 64 hex digits of the digest of text. Any start of them is a safe name for it.
func Name(text string) string { return Hex(Bytes([]byte(text))) }

// Canonical returns v as JSON with sorted keys, no whitespace, and letters
// outside ASCII left unescaped.
func Canonical(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	// Structs keep their declared order, so go through maps, which are sorted.
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var generic any
	if err := decoder.Decode(&generic); err != nil {
		return nil, err
	}
	var canonical bytes.Buffer
	encoder := json.NewEncoder(&canonical)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(generic); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(canonical.Bytes(), []byte("\n")), nil
}

// Tree returns the digest of every file in tree: its path, whether it is
// executable or a link, and its content or target. Times and empty folders do
// not count, nor do the paths for which skip, if given, returns true.
func Tree(tree fs.FS, skip func(path string, entry fs.DirEntry) bool) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skipped := path != "." && skip != nil && skip(path, entry)
		if skipped && entry.IsDir() {
			return fs.SkipDir
		}
		if skipped || entry.IsDir() {
			return nil
		}
		content, err := describe(tree, path, entry)
		fmt.Fprintf(hash, "%s\x00%s\x00", path, content)
		return err
	})
	if err != nil {
		return "", err
	}
	return format(hash.Sum(nil)), nil
}

func describe(tree fs.FS, path string, entry fs.DirEntry) (string, error) {
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	kind := "file "
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(tree, path)
		return "link " + target, err
	case !mode.IsRegular():
		return "", fmt.Errorf("%s is not a file, folder or link", path)
	case mode&0o100 != 0:
		kind = "executable "
	}
	file, err := tree.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest, _, err := Reader(file)
	return kind + digest, err
}

func format(sum []byte) string { return prefix + hex.EncodeToString(sum) }
