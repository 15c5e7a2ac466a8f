//go:build !amd64

package kernel

func vectorSets() []*instructionSet { return nil }
