package tagger

import (
	"context"
	"fmt"
	"sync"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/features/radiograph"
)

// An imageFunc takes the image of example i, and its embedding, which is nil without an encoder.
type imageFunc func(i int, view *radiograph.View, embedding []float32) error

// eachImage loads the examples on all cores and passes each to use. It counts a step of progress for each.
func eachImage(ctx context.Context, examples []Example, encoder Embedder, progress *progress, use imageFunc) error {
	visit := func(i int) error {
		view, embedding, err := examples[i].load(encoder)
		if err != nil {
			return err
		}
		return use(i, view, embedding)
	}
	return algebra.Parallel(ctx, len(examples), func(i int) error {
		if err := visit(i); err != nil {
			return fmt.Errorf("example %s: %w", examples[i].ID, err)
		}
		progress.step()
		return nil
	})
}

// load returns the example's image, and its embedding, which is nil without an encoder.
func (e Example) load(encoder Embedder) (*radiograph.View, []float32, error) {
	if e.Image == nil {
		return nil, nil, errNoPixels
	}
	view, err := e.view()
	if err != nil {
		return nil, nil, err
	}
	if !hasPixels(view) {
		return nil, nil, errNoPixels
	}
	if encoder == nil {
		return view, nil, nil
	}
	embedding := e.Embedding
	if len(embedding) == 0 && e.LoadEmbedding != nil {
		embedding, err = e.LoadEmbedding()
		if err != nil {
			return nil, nil, err
		}
	}
	if len(embedding) == 0 {
		embedding = Embed(view, encoder)
	}
	return view, embedding, nil
}

// progress counts steps for Options.Progress.
type progress struct {
	mu          sync.Mutex
	done, total int
	report      func(done, total int)
}

func newProgress(report func(done, total int), total int) *progress {
	return &progress{report: report, total: total}
}

// step counts one step as done, and reports it.
func (p *progress) step() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.report != nil {
		p.report(p.done, p.total)
	}
}
