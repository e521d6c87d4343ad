// Package peer is the tuned Python pipeline that Akin's speed is compared with.
package peer

import (
	_ "embed"
	"fmt"
	"testing"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

//go:embed pipeline.py
var pipelineScript string

// Pipeline is the peer with its training images.
type Pipeline struct {
	t      testing.TB
	folder string
}

// Train returns the pipeline that learns from some images. It does so at its first run, before that times anything.
func Train(t testing.TB, images []corpus.Labelled) Pipeline {
	p := Pipeline{t: t, folder: t.TempDir()}
	for n, labelled := range images {
		testrig.WriteFile(t, p.folder, fmt.Sprintf("%d_%s.png", n, labelled.Code), akintest.PNG(t, labelled.Image))
	}
	return p
}

// Run runs a script that may use the functions of pipeline.py, and returns the JSON that it prints.
func Run[T any](p Pipeline, script string, args ...string) T {
	return rig.Python[T](p.t, pipelineScript+"\n"+script, append([]string{p.folder}, args...)...)
}
