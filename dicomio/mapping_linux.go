package dicomio

import (
	"errors"
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// withMappedPixels calls decode with the object. If [ParseInPlace] has left a single frame in the file, that is mapped
// into memory meanwhile, because copying it out of the page cache would take as long as decoding it. Where a file
// cannot be mapped, decode reads it.
func (o *Object) withMappedPixels(decode func(*Object) (Rendering, error)) (rendering Rendering, err error) {
	if o.pixelFile == nil || o.Frames() != 1 {
		return decode(o)
	}
	outer, start, length := o.pixelFile.Outer()
	file := outer.(*os.File)
	size := start + length
	// MAP_POPULATE waits for the disk within the system call, where Go lets other goroutines run. A page fault would
	// hold up the garbage collector, and so all of them.
	mapping, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE)
	if err != nil {
		return decode(o)
	}
	defer unix.Munmap(mapping) //nolint:errcheck // It fails only for what is no mapping.

	// Reading a page that the file has lost, or that the disk cannot deliver, is a fault. What is lost from the last
	// page reads as zeros, and only the file's size shows it.
	panickedBefore := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(panickedBefore)
	defer func() {
		failure := recover()
		_, isFault := failure.(interface{ Addr() uintptr })
		if failure != nil && !isFault {
			panic(failure)
		}
		if isFault || sizeOf(file) < size {
			rendering = Rendering{}
			err = unreadablePixels(errMappingLost)
		}
	}()
	mapped := *o
	mapped.mappedPixels = mapping[start:]
	return decode(&mapped)
}

var errMappingLost = errors.New("the file is shorter than it was, or cannot be read")
