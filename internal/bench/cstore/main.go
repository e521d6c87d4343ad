// Cstore measures durable C-STORE into Akin beside Orthanc, with DCMTK's storescu
// as the sender of both, and Akin's memory under 32 associations. It runs on Linux,
// from within the repository:
//
//	go run ./internal/bench/cstore
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/sync/errgroup"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/phantom"
)

var (
	rounds    = flag.Int("rounds", 3, "how often each is measured; the median counts")
	megabytes = flag.Int("megabytes", 160, "how much is sent in a round")
	parent    = flag.String("dir", "", "a `folder` on the disk to measure (default the temporary one)")
)

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp(*parent, "cstore")
	if err == nil {
		err = run(dir)
		os.RemoveAll(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	program := filepath.Join(dir, "akin")
	if err := command("go", "build", "-o", program, "example.com/akin"); err != nil {
		return err
	}
	fmt.Println("objects a second  Orthanc  Akin acknowledged  ratio  Akin indexed")
	var files []string
	for _, side := range []int{512, 2048} {
		size := 2 * side * side
		var err error
		if files, err = radiographs(dir, side, max(*megabytes<<20/size, 32)); err != nil {
			return err
		}
		var theirs, ours, indexed []float64
		for range *rounds { // in turns, so that a busy spell of the machine hits both
			orthanc, err := measure(dir, startOrthanc, files, 1)
			if err != nil {
				return err
			}
			akin, err := measure(dir, akinStarter(program), files, 1)
			if err != nil {
				return err
			}
			theirs, ours, indexed = append(theirs, orthanc.acknowledged), append(ours, akin.acknowledged), append(indexed, akin.settled)
		}
		fmt.Printf("%4d × %3.1f MB     %7.1f  %17.1f  %5.2f  %12.1f\n", len(files), float64(size)/(1<<20),
			median(theirs), median(ours), median(ours)/median(theirs), median(indexed))
	}
	crowd, err := measure(dir, akinStarter(program), files, 32)
	if err == nil {
		fmt.Printf("32 associations at once, 8 MB objects, until all are indexed: Akin's peak resident memory is %d MB\n", crowd.peakMB)
	}
	return err
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func command(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Env = environment
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

// radiographs writes CR objects of 16 bits, ten to a study. Akin decodes and indexes them all.
func radiographs(dir string, side, count int) (files []string, err error) {
	picture, small := image.NewGray(image.Rect(0, 0, side, side)), phantom.Draw(phantom.Kinds[0], 1)
	draw.NearestNeighbor.Scale(picture, picture.Bounds(), small, small.Bounds(), draw.Src, nil)
	var options phantom.Options
	for n := range count {
		if n%10 == 0 {
			options = phantom.Options{BitsStored: 12, PatientID: strconv.Itoa(n), StudyUID: dicomio.NewUID(), SeriesUID: dicomio.NewUID()}
		}
		file, err := dicomio.Encode(phantom.Wrap(picture, options))
		if err != nil {
			return nil, err
		}
		files = append(files, filepath.Join(dir, fmt.Sprintf("%d-%d.dcm", side, n)))
		if err := os.WriteFile(files[n], file, 0o600); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// result has its rates in objects a second.
type result struct {
	acknowledged, settled float64
	peakMB                int
}

// measure sends the files to a new, empty receiver, over so many associations at once.
func measure(parent string, start starter, files []string, associations int) (r result, err error) {
	dir, err := os.MkdirTemp(parent, "receiver")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	receiver, err := start(dir)
	if err != nil {
		return r, err
	}
	defer receiver.stop()
	if err := receiver.await(0); err != nil {
		return r, err
	}
	if err := command("sync", "-f", dir); err != nil { // or the receiver's first fsync would pay for earlier writes
		return r, err
	}
	var senders errgroup.Group
	begun := time.Now()
	for share := range slices.Chunk(files, len(files)/associations) {
		senders.Go(func() error {
			return command("storescu", append([]string{"--required", "-aec", "BENCH", "127.0.0.1", strconv.Itoa(receiver.port)}, share...)...)
		})
	}
	if err := senders.Wait(); err != nil {
		return r, err
	}
	r.acknowledged = float64(len(files)) / time.Since(begun).Seconds()
	if err := receiver.await(len(files)); err != nil {
		return r, err
	}
	r.settled = float64(len(files)) / time.Since(begun).Seconds()
	r.peakMB, err = receiver.peakMB()
	return r, err
}
