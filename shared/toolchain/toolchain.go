// Package toolchain knows the conventions of each language's tools: how a project is built and tested,
// which of its files are tests or steer them, and which the tools can make again. Paths are slash-separated.
package toolchain
