// Command interfaces times each everyday task through the command line, HTTP and the event queue,
// on a small and on a full-size radiograph.
package main

import (
	"flag"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/bench/served"
	"example.com/akin/internal/testrig"
)

var size = flag.Int("size", 20, "how many images of each size go through each task")

// sample is a DICOM file, in memory and on disk.
type sample struct {
	file      []byte
	path, uid string
}

type bench struct {
	*served.Akin
	t       testing.TB
	sources []corpus.Labelled
	// made counts the samples, so that each has a patient of its own.
	made int
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	b := &bench{Akin: akin, t: t, sources: corpus.IRMA(t, *size)}
	b.Serve()
	for _, shape := range []image.Point{{512, 512}, corpus.FullSize} {
		rig.Table(fmt.Sprintf("%d×%d", shape.Y, shape.X), "ms an image", "CPU ms of the command", "CPU ms of the server")
		samples := b.newSamples(shape)
		b.timeLocalCommands(samples)
		copyBytes := b.timeImportCommand(samples)
		b.timeSearchCommands(samples)
		b.timeRequests(samples, shape)
		b.timeFolderArchive(folder, shape)
		fmt.Printf("\nA working copy takes %d kB.\n", copyBytes/int64(*size)/1000)
	}
}

// timeLocalCommands times the commands that need no server.
func (b *bench) timeLocalCommands(samples []sample) {
	b.timeCommand("akin version", samples, func(sample) []string { return []string{"version"} })
	b.timeCommand("akin inspect", samples, func(s sample) []string { return []string{"inspect", s.path} })
	b.timeCommand("akin annotate, one file", samples, func(s sample) []string {
		return []string{"annotate", "--model", b.Model, s.path}
	})
	b.timeCommand("akin annotate, all at once", samples[:1], func(sample) []string {
		args := []string{"annotate", "--model", b.Model}
		for _, s := range samples {
			args = append(args, s.path)
		}
		return args
	})
}

// timeImportCommand imports the samples, and returns the bytes that their working copies take.
func (b *bench) timeImportCommand(samples []sample) int64 {
	workingCopies := filepath.Join(b.Data(), "images")
	before := served.DiskUse(workingCopies)
	b.timeCommand("akin import, all at once", samples[:1], func(s sample) []string {
		return []string{"import", filepath.Dir(s.path), "--config", b.Config}
	})
	return served.DiskUse(workingCopies) - before
}

func (b *bench) timeSearchCommands(imported []sample) {
	b.timeCommand("akin search UID", imported, func(s sample) []string {
		return []string{"search", s.uid, "--config", b.Config}
	})
	b.timeCommand("akin search FILE", imported, func(s sample) []string {
		return []string{"search", s.path, "--config", b.Config}
	})
}

func (b *bench) timeRequests(imported []sample, shape image.Point) {
	for _, suffix := range []string{"", "/similar", "/thumbnail", "/thumbnail?size=128"} {
		b.timeTask("GET /instances/UID"+suffix, imported, func(s sample) time.Duration {
			b.Must("GET /api/v1/instances/"+s.uid+suffix, nil)
			return 0
		})
	}
	for _, path := range []string{"/search", "/import"} {
		b.timeTask("POST "+path, b.newSamples(shape), func(s sample) time.Duration {
			b.Must("POST /api/v1"+path, s.file)
			return 0
		})
	}
}

// timeFolderArchive moves a folder of new samples into the archive, and waits until all are indexed.
func (b *bench) timeFolderArchive(folder string, shape image.Point) {
	samples := b.newSamples(shape)
	b.timeTask("folder to NATS to index, all at once", samples[:1], func(s sample) time.Duration {
		want := b.Indexed() + *size
		rig.Check(b.t, os.Rename(filepath.Dir(s.path), filepath.Join(folder, s.uid)))
		b.Settle("main", want)
		return 0
	})
}

// newSamples writes new radiographs into a folder of their own.
func (b *bench) newSamples(shape image.Point) (samples []sample) {
	dir := b.t.TempDir()
	for n := range *size {
		b.made++
		picture := corpus.Scale(b.sources[n%len(b.sources)].Image, shape)
		file, uid := served.Radiograph(b.t, picture, b.made)
		path := testrig.WriteFile(b.t, dir, uid+".dcm", file)
		samples = append(samples, sample{file: file, path: path, uid: uid})
	}
	return samples
}

// timeCommand is timeTask for a task that runs the akin program with some arguments.
func (b *bench) timeCommand(name string, samples []sample, args func(sample) []string) {
	b.timeTask(name, samples, func(s sample) time.Duration {
		cmd := exec.Command(b.Program, args(s)...)
		if printed, err := cmd.CombinedOutput(); err != nil {
			b.t.Fatalf("%s: %v\n%s", name, err, printed)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	})
}

// timeTask calls do for each sample, and prints the mean cost of an image. A task that handles all the images at
// once is given only the first sample. do returns the processor time of the command that it ran, if any.
func (b *bench) timeTask(name string, samples []sample, do func(sample) time.Duration) {
	start := time.Now()
	serverBefore := rig.ProcessTime(b.t, b.Process.PID())
	var commandCPU time.Duration
	for _, s := range samples {
		commandCPU += do(s)
	}
	elapsed := time.Since(start)
	serverCPU := rig.ProcessTime(b.t, b.Process.PID()) - serverBefore
	images := time.Duration(*size)
	rig.Row("`"+name+"`", elapsed/images, commandCPU/images, serverCPU/images)
}
