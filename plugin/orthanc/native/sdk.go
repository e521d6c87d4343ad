//go:build orthanc

package main

// #include <orthanc/OrthancCPlugin.h>
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"example.com/akin/plugin/orthanc"
)

// stage is how far Orthanc has shut down.
type stage int

const (
	stopped   stage = iota + 1 // the database is about to close; the log still works
	finalized                  // the context is about to be freed
)

var errStopped = errors.New("the server is stopping")

// sdk calls Orthanc, and refuses to once that would touch freed memory.
type sdk struct {
	orthanc *C.OrthancPluginContext

	mu    sync.RWMutex
	stage stage
}

// advance waits for the calls in progress.
func (s *sdk) advance(to stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = to
}

// before hands text to call as a C string, unless Orthanc has reached a stage.
func (s *sdk) before(limit stage, text string, call func(*C.char) C.OrthancPluginErrorCode) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.stage >= limit {
		return errStopped
	}
	argument := C.CString(text)
	defer C.free(unsafe.Pointer(argument))
	switch code := call(argument); code {
	case C.OrthancPluginErrorCode_Success:
		return nil
	case C.OrthancPluginErrorCode_UnknownResource, C.OrthancPluginErrorCode_InexistentItem:
		return orthanc.ErrNotFound
	default:
		return fmt.Errorf("error %d in Orthanc: %s", code, C.GoString(C.OrthancPluginGetErrorDescription(s.orthanc, code)))
	}
}

// tell is for calls that cannot fail, and are dropped after the end.
func (s *sdk) tell(text string, call func(*C.char)) {
	_ = s.before(finalized, text, func(text *C.char) C.OrthancPluginErrorCode {
		call(text)
		return C.OrthancPluginErrorCode_Success
	})
}

// take copies and frees a string that Orthanc allocated.
func (s *sdk) take(text *C.char) string {
	defer C.OrthancPluginFreeString(s.orthanc, text)
	return C.GoString(text)
}

func (s *sdk) logWarning(message string) {
	s.tell("Akin: "+message, func(text *C.char) { C.OrthancPluginLogWarning(s.orthanc, text) })
}

func (s *sdk) logError(message string) {
	s.tell("Akin: "+message, func(text *C.char) { C.OrthancPluginLogError(s.orthanc, text) })
}

func (s *sdk) describe(description string) {
	s.tell(description, func(text *C.char) { C.OrthancPluginSetDescription(s.orthanc, text) })
}

func (s *sdk) extendExplorer(script string) {
	s.tell(script, func(text *C.char) { C.OrthancPluginExtendOrthancExplorer(s.orthanc, text) })
}

// configuration returns Orthanc's merged JSON, and the folder that paths in it are relative to.
func (s *sdk) configuration() (content []byte, dir string) {
	dir = s.take(C.OrthancPluginGetConfigurationPath(s.orthanc))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return []byte(s.take(C.OrthancPluginGetConfiguration(s.orthanc))), dir
}

func (s *sdk) get(_ context.Context, path string) (body []byte, err error) {
	err = s.before(stopped, path, func(path *C.char) C.OrthancPluginErrorCode {
		var buffer C.OrthancPluginMemoryBuffer
		code := C.OrthancPluginRestApiGet(s.orthanc, &buffer, path)
		if code == C.OrthancPluginErrorCode_Success {
			body = C.GoBytes(buffer.data, C.int(buffer.size))
			C.OrthancPluginFreeMemoryBuffer(s.orthanc, &buffer)
		}
		return code
	})
	return body, err
}

func (s *sdk) property(number int32) (value string, err error) {
	err = s.before(stopped, "", func(unset *C.char) C.OrthancPluginErrorCode {
		text := C.OrthancPluginGetGlobalProperty(s.orthanc, C.int32_t(number), unset)
		if text == nil {
			return C.OrthancPluginErrorCode_Database
		}
		value = s.take(text)
		return C.OrthancPluginErrorCode_Success
	})
	return value, err
}

func (s *sdk) setProperty(number int32, value string) error {
	return s.before(stopped, value, func(value *C.char) C.OrthancPluginErrorCode {
		return C.OrthancPluginSetGlobalProperty(s.orthanc, C.int32_t(number), value)
	})
}
