// Command cstore measures durable C-STORE into Akin beside Orthanc, with DCMTK's storescu
// as the sender for both, and Akin's memory under 32 associations. It runs on Linux,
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
	"example.com/akin/internal/phantom"
)

var (
	rounds    = flag.Int("rounds", 3, "how often each is measured; the median counts")
	megabytes = flag.Int("megabytes", 160, "how much is sent in a round")
	parent    = flag.String("dir", "", "a `folder` on the disk to measure (default the temporary one)")
)

// manyAssociations is how many senders run at once when Akin's memory is measured.
const manyAssociations = 32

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
	if err := runCommand("go", "build", "-o", program, "example.com/akin"); err != nil {
		return err
	}
	fmt.Println("objects a second  Orthanc  Akin acknowledged  ratio  Akin indexed")
	var files []string
	for _, side := range []int{512, 2048} {
		fileBytes := 2 * side * side
		count := max((*megabytes<<20)/fileBytes, manyAssociations)
		var err error
		files, err = writeRadiographs(dir, side, count)
		if err != nil {
			return err
		}
		var orthancRates, akinRates, indexRates []float64
		// The two take turns, so that a busy spell of the machine affects both.
		for range *rounds {
			orthanc, err := measure(dir, startOrthanc, files, 1)
			if err != nil {
				return err
			}
			akin, err := measure(dir, akinStarter(program), files, 1)
			if err != nil {
				return err
			}
			orthancRates = append(orthancRates, orthanc.acknowledged)
			akinRates = append(akinRates, akin.acknowledged)
			indexRates = append(indexRates, akin.indexed)
		}
		orthanc, akin := median(orthancRates), median(akinRates)
		fmt.Printf("%4d × %3.1f MB     ", len(files), float64(fileBytes)/(1<<20))
		fmt.Printf("%7.1f  %17.1f  %5.2f  %12.1f\n", orthanc, akin, akin/orthanc, median(indexRates))
	}
	// The files are those of the larger size.
	parallel, err := measure(dir, akinStarter(program), files, manyAssociations)
	if err == nil {
		fmt.Printf("%d associations at once, 8 MB objects, until all are indexed: ", manyAssociations)
		fmt.Printf("Akin's peak resident memory is %d MB\n", parallel.peakMB)
	}
	return err
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func runCommand(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Env = environment
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

// writeRadiographs writes CR objects of 16 bits, ten to a study. Akin decodes and indexes them all.
func writeRadiographs(dir string, side, count int) (files []string, err error) {
	small := phantom.Draw(phantom.Kinds[0], 1)
	picture := image.NewGray(image.Rect(0, 0, side, side))
	draw.NearestNeighbor.Scale(picture, picture.Bounds(), small, small.Bounds(), draw.Src, nil)
	var options phantom.Options
	for n := range count {
		if n%10 == 0 {
			options = phantom.Options{
				BitsStored: 12,
				PatientID:  strconv.Itoa(n),
				StudyUID:   dicomio.NewUID(),
				SeriesUID:  dicomio.NewUID(),
			}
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

// result is the outcome of sending the files once.
type result struct {
	// These are the objects a second until the last C-STORE was acknowledged, and until all were indexed.
	acknowledged, indexed float64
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
	// Without this, the receiver's first fsync would wait for all that was written before.
	if err := runCommand("sync", "-f", dir); err != nil {
		return r, err
	}
	var senders errgroup.Group
	options := []string{"--required", "-aec", "BENCH", "127.0.0.1", strconv.Itoa(receiver.port)}
	begun := time.Now()
	for share := range slices.Chunk(files, len(files)/associations) {
		senders.Go(func() error { return runCommand("storescu", slices.Concat(options, share)...) })
	}
	if err := senders.Wait(); err != nil {
		return r, err
	}
	r.acknowledged = float64(len(files)) / time.Since(begun).Seconds()
	if err := receiver.await(len(files)); err != nil {
		return r, err
	}
	r.indexed = float64(len(files)) / time.Since(begun).Seconds()
	r.peakMB, err = receiver.peakMB()
	return r, err
}
