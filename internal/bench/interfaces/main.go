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

type sample struct {
	file      []byte
	path, uid string
}

type bench struct {
	*served.Akin
	t       testing.TB
	sources []corpus.Labelled
	made    int
}

func main() { rig.Main(run) }

func run(t testing.TB) {
	akin, folder := served.InstallOnFolder(t)
	b := &bench{Akin: akin, t: t, sources: corpus.IRMA(t, *size)}
	b.Serve()
	for _, shape := range []image.Point{{512, 512}, corpus.FullSize} {
		rig.Table(fmt.Sprintf("%d×%d", shape.Y, shape.X), "ms an image", "CPU ms of the command", "CPU ms of the server")
		samples := b.samples(shape)
		b.command("akin version", samples, func(sample) []string { return []string{"version"} })
		b.command("akin inspect", samples, func(s sample) []string { return []string{"inspect", s.path} })
		b.command("akin annotate, one file", samples, func(s sample) []string { return []string{"annotate", "--model", b.Model, s.path} })
		b.command("akin annotate, all at once", samples[:1], func(sample) []string {
			args := []string{"annotate", "--model", b.Model}
			for _, s := range samples {
				args = append(args, s.path)
			}
			return args
		})
		before := served.DiskUse(filepath.Join(b.Data(), "images"))
		b.command("akin import, all at once", samples[:1], func(s sample) []string { return []string{"import", filepath.Dir(s.path), "--config", b.Config} })
		copies := served.DiskUse(filepath.Join(b.Data(), "images")) - before
		b.command("akin search UID", samples, func(s sample) []string { return []string{"search", s.uid, "--config", b.Config} })
		b.command("akin search FILE", samples, func(s sample) []string { return []string{"search", s.path, "--config", b.Config} })

		for _, suffix := range []string{"", "/similar", "/thumbnail", "/thumbnail?size=128"} {
			b.task("GET /instances/UID"+suffix, samples, func(s sample) time.Duration { b.Must("GET /api/v1/instances/"+s.uid+suffix, nil); return 0 })
		}
		for _, path := range []string{"/search", "/import"} {
			b.task("POST "+path, b.samples(shape), func(s sample) time.Duration { b.Must("POST /api/v1"+path, s.file); return 0 })
		}
		b.task("folder to NATS to index, all at once", b.samples(shape)[:1], func(s sample) time.Duration {
			want := b.Indexed() + *size
			rig.Check(t, os.Rename(filepath.Dir(s.path), filepath.Join(folder, s.uid)))
			b.Settle("main", want)
			return 0
		})
		fmt.Printf("\nA working copy takes %d kB.\n", copies/int64(*size)/1000)
	}
}

// samples writes new radiographs into a folder of their own.
func (b *bench) samples(shape image.Point) (samples []sample) {
	dir := b.t.TempDir()
	for n := range *size {
		b.made++
		file, uid := served.Radiograph(b.t, corpus.Scale(b.sources[n%len(b.sources)].Image, shape), b.made)
		samples = append(samples, sample{file, testrig.WriteFile(b.t, dir, uid+".dcm", file), uid})
	}
	return samples
}

func (b *bench) command(name string, samples []sample, args func(sample) []string) {
	b.task(name, samples, func(s sample) time.Duration {
		cmd := exec.Command(b.Program, args(s)...)
		if printed, err := cmd.CombinedOutput(); err != nil {
			b.t.Fatalf("%s: %v\n%s", name, err, printed)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	})
}

// task prints the mean cost of an image. do returns the processor time of the command that it ran, if any.
func (b *bench) task(name string, samples []sample, do func(sample) time.Duration) {
	var command time.Duration
	start, used, n := time.Now(), rig.ProcessTime(b.t, b.Process.PID()), time.Duration(*size)
	for _, s := range samples {
		command += do(s)
	}
	rig.Row("`"+name+"`", time.Since(start)/n, command/n, (rig.ProcessTime(b.t, b.Process.PID())-used)/n)
}
