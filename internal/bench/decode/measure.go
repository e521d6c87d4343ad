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

// notMeasured is longer than any real time, so that it can start a search for the least.
const notMeasured = time.Duration(math.MaxInt64)

// result holds the measurements of one syntax.
type result struct {
	syntaxes.Syntax
	comparison
	// fileSize and rawSize are the bytes of the file, and of its uncompressed pixels.
	fileSize, rawSize int64
	// working and full are Akin's times for a working image, and for the image at full size.
	working, full time.Duration
	// allocated is the bytes that Akin allocates for a working image.
	allocated uint64
	// dropped is how many resolution levels Akin skips for a working image.
	dropped int
	// peerTimes are for the full size. reducedTimes skip the same levels as Akin, for the tools that can.
	peerTimes, reducedTimes []peerTime
}

func measure(src *syntaxes.Source, s syntaxes.Syntax, runs int) (result, error) {
	r := result{Syntax: s, comparison: comparisons[s.Name]}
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
		if err := r.timePeer(p, file, codestream, src.Size, runs); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *result) timePeer(p peer, file, codestream string, size image.Point, runs int) error {
	if p.reduceOption == "" {
		full, err := p.timeFile(file, runs)
		r.peerTimes = append(r.peerTimes, full)
		return err
	}
	full, err := p.timeCodestream(codestream, size, 0, runs)
	if err != nil {
		return err
	}
	r.peerTimes = append(r.peerTimes, full)
	reduced, err := p.timeCodestream(codestream, size, r.dropped, runs)
	r.reducedTimes = append(r.reducedTimes, reduced)
	return err
}

// checkSame returns an error unless the files decode to the same pixels, so that a wrong decoder is not timed.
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

// decodeWorking goes from a file to its working image.
func decodeWorking(file string) error {
	o, err := dicomio.ReadFile(file)
	if err != nil {
		return err
	}
	small, err := o.Reduced(0, radiograph.WorkingSide)
	if err != nil {
		return err
	}
	radiograph.WorkingCopy(small)
	return nil
}

// decodeFull goes from a file to its image at full size.
func decodeFull(file string) error {
	o, err := dicomio.ReadFile(file)
	if err != nil {
		return err
	}
	_, err = o.Display(0, 0)
	return err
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
	r.fileSize = info.Size()
	r.working = notMeasured
	r.full = notMeasured
	for range runs {
		spent, allocated := cost(func() { err = decodeWorking(file) })
		if err != nil {
			return err
		}
		r.working = min(r.working, spent)
		r.allocated = max(r.allocated, allocated)

		spent, _ = cost(func() { err = decodeFull(file) })
		if err != nil {
			return err
		}
		r.full = min(r.full, spent)
	}
	decoded, err := o.Display(0, radiograph.WorkingSide)
	if err != nil {
		return err
	}
	reduction := float64(size.X) / float64(decoded.Bounds().Dx())
	r.dropped = int(math.Round(math.Log2(reduction)))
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
