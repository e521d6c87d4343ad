package main

import (
	"errors"
	"image"
	"math"
	"os"
	"runtime"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/syntaxes"
)

const forever = time.Duration(math.MaxInt64)

type result struct {
	syntaxes.Syntax
	contest
	fileSize, rawSize int64
	working, full     time.Duration
	allocated         uint64     // for a working image
	dropped           int        // resolutions that a working image does without
	peerTimes         []peerTime // at full size
	reducedTimes      []peerTime // without the dropped resolutions, where the tool can
}

func measure(src *syntaxes.Source, s syntaxes.Syntax, runs int) (result, error) {
	r := result{Syntax: s, contest: contests[s.Name]}
	file, codestream, err := src.Encode(s)
	if err != nil {
		return r, err
	}
	if !s.Lossy {
		if err := checkSame(file, src.DICOM); err != nil {
			return r, err
		}
	}
	if err := r.timeAkin(file, src.Size, runs); err != nil {
		return r, err
	}
	for _, p := range r.peers {
		var full, reduced peerTime
		if p.reduce == "" {
			full, err = p.timeFile(file, runs)
		} else if full, err = p.timeCodestream(codestream, src.Size, 0, runs); err == nil {
			reduced, err = p.timeCodestream(codestream, src.Size, r.dropped, runs)
			r.reducedTimes = append(r.reducedTimes, reduced)
		}
		if err != nil {
			return r, err
		}
		r.peerTimes = append(r.peerTimes, full)
	}
	return r, nil
}

// checkSame keeps a decoder that is fast and wrong out of the table.
func checkSame(files ...string) error {
	hashes := map[string]bool{}
	for _, file := range files {
		o, err := dicomio.ReadFile(file)
		if err != nil {
			return err
		}
		summary, err := o.Summarize(0)
		if err != nil {
			return err
		}
		hashes[summary.SHA256] = true
	}
	if len(hashes) != 1 {
		return errors.New("the decoded pixels are not the source's")
	}
	return nil
}

func display(file string, show func(*dicomio.Object, int, int) (image.Image, error), side int) (image.Image, error) {
	o, err := dicomio.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return show(o, 0, side)
}

func (r *result) timeAkin(file string, size image.Point, runs int) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	o, err := dicomio.ReadFile(file)
	if err != nil {
		return err
	}
	bits, _ := o.Int(tag.BitsAllocated)
	r.rawSize = int64(size.X * size.Y * bits / 8)
	r.fileSize, r.working, r.full = info.Size(), forever, forever
	for range runs {
		var small image.Image
		var smallErr, wholeErr error
		spent, allocated := cost(func() {
			if small, smallErr = display(file, (*dicomio.Object).Reduced, radiograph.WorkingSide); smallErr == nil {
				radiograph.WorkingCopy(small)
			}
		})
		r.working, r.allocated = min(r.working, spent), max(r.allocated, allocated)
		spent, _ = cost(func() { _, wholeErr = display(file, (*dicomio.Object).Display, 0) })
		if err := errors.Join(smallErr, wholeErr); err != nil {
			return err
		}
		r.full = min(r.full, spent)
	}
	decoded, err := o.Display(0, radiograph.WorkingSide)
	if err != nil {
		return err
	}
	r.dropped = int(math.Round(math.Log2(float64(size.X) / float64(decoded.Bounds().Dx()))))
	return nil
}

// cost returns the process's CPU time during f, and all that f allocates, which
// bounds the growth of the heap.
func cost(f func()) (time.Duration, uint64) {
	runtime.GC()
	runtime.GC() // the second empties the decoders' pools
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := rig.CPUTime()
	f()
	spent := rig.CPUTime() - start
	runtime.ReadMemStats(&after)
	return spent, after.TotalAlloc - before.TotalAlloc
}
