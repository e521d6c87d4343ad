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

// stage is how far Orthanc has shut down. It is 0 while Orthanc runs.
type stage int

const (
	// At stopped, the database is about to close, but the log still works.
	stopped stage = iota + 1
	// At finalized, Orthanc is about to free the plugin's context, so no call is safe.
	finalized
)

var errStopped = errors.New("the server is stopping")

// sdk calls Orthanc, and refuses to once that would touch freed memory.
type sdk struct {
	orthanc *C.OrthancPluginContext

	mu    sync.RWMutex
	stage stage
}

// enterStage waits for the calls in progress, and then records that Orthanc has reached a stage.
func (s *sdk) enterStage(to stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = to
}

// callBefore runs call with text as a C string, and turns Orthanc's error code into an error.
// If Orthanc has reached the stage limit, it returns errStopped without running call.
func (s *sdk) callBefore(limit stage, text string, call func(*C.char) C.OrthancPluginErrorCode) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.stage >= limit {
		return errStopped
	}
	argument := C.CString(text)
	defer C.free(unsafe.Pointer(argument))
	code := call(argument)
	switch code {
	case C.OrthancPluginErrorCode_Success:
		return nil
	case C.OrthancPluginErrorCode_UnknownResource, C.OrthancPluginErrorCode_InexistentItem:
		return orthanc.ErrNotFound
	default:
		description := C.GoString(C.OrthancPluginGetErrorDescription(s.orthanc, code))
		return fmt.Errorf("error %d in Orthanc: %s", code, description)
	}
}

// callUnlessFinalized runs a call that has no result, such as logging. Once Orthanc has finalized, it does nothing.
func (s *sdk) callUnlessFinalized(text string, call func(*C.char)) {
	_ = s.callBefore(finalized, text, func(text *C.char) C.OrthancPluginErrorCode {
		call(text)
		return C.OrthancPluginErrorCode_Success
	})
}

// takeString copies and frees a string that Orthanc allocated.
func (s *sdk) takeString(text *C.char) string {
	defer C.OrthancPluginFreeString(s.orthanc, text)
	return C.GoString(text)
}

func (s *sdk) logWarning(message string) {
	s.callUnlessFinalized("Akin: "+message, func(text *C.char) { C.OrthancPluginLogWarning(s.orthanc, text) })
}

func (s *sdk) logError(message string) {
	s.callUnlessFinalized("Akin: "+message, func(text *C.char) { C.OrthancPluginLogError(s.orthanc, text) })
}

func (s *sdk) setDescription(description string) {
	s.callUnlessFinalized(description, func(text *C.char) { C.OrthancPluginSetDescription(s.orthanc, text) })
}

func (s *sdk) extendExplorer(script string) {
	s.callUnlessFinalized(script, func(text *C.char) { C.OrthancPluginExtendOrthancExplorer(s.orthanc, text) })
}

// configuration returns Orthanc's merged JSON, and the folder that paths in it are relative to.
func (s *sdk) configuration() (content []byte, dir string) {
	content = []byte(s.takeString(C.OrthancPluginGetConfiguration(s.orthanc)))

	// Orthanc is started with either a configuration file or a folder of them.
	path := s.takeString(C.OrthancPluginGetConfigurationPath(s.orthanc))
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return content, path
	}
	return content, filepath.Dir(path)
}

// get answers a GET of Orthanc's REST API, without going through the network.
func (s *sdk) get(_ context.Context, path string) (body []byte, err error) {
	err = s.callBefore(stopped, path, func(path *C.char) C.OrthancPluginErrorCode {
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

// property reads a global property of Orthanc's database. It is "" if it was never set.
func (s *sdk) property(number int32) (value string, err error) {
	err = s.callBefore(stopped, "", func(defaultValue *C.char) C.OrthancPluginErrorCode {
		text := C.OrthancPluginGetGlobalProperty(s.orthanc, C.int32_t(number), defaultValue)
		if text == nil {
			return C.OrthancPluginErrorCode_Database
		}
		value = s.takeString(text)
		return C.OrthancPluginErrorCode_Success
	})
	return value, err
}

func (s *sdk) setProperty(number int32, value string) error {
	return s.callBefore(stopped, value, func(value *C.char) C.OrthancPluginErrorCode {
		return C.OrthancPluginSetGlobalProperty(s.orthanc, C.int32_t(number), value)
	})
}
