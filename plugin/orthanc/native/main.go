//go:build orthanc

// Native is Akin's plugin for Orthanc. It binds the packages relay and explorer
// to Orthanc's C interface, and needs the SDK's header to build:
//
//	go build -tags orthanc -buildmode=c-shared -o libOrthancAkin.so ./plugin/orthanc/native
//
// A Go library is never unloaded. After /tools/reset Orthanc initializes the same
// copy again, so all state hangs from one pointer that each start replaces.
package main

// #include <orthanc/OrthancCPlugin.h>
import "C"

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"example.com/akin/plugin/orthanc/explorer"
	"example.com/akin/plugin/orthanc/relay"
)

// plugin lives from Orthanc's call to initialize until its call to finalize.
type plugin struct {
	sdk   *sdk
	relay *relay.Relay

	running context.Context
	cancel  context.CancelFunc
	start   sync.Once
}

var current atomic.Pointer[plugin]

func main() {}

// akinInitialize tells whether the plugin wants Orthanc's callbacks.
//
//export akinInitialize
func akinInitialize(orthanc *C.OrthancPluginContext) bool {
	akinFinalize()
	p := &plugin{sdk: &sdk{orthanc: orthanc}}
	defer p.survive()
	if err := p.configure(); err != nil {
		p.sdk.logError("the plugin is off: " + err.Error())
	}
	if p.relay == nil {
		return false
	}
	p.running, p.cancel = context.WithCancel(context.Background())
	current.Store(p)
	return true
}

func (p *plugin) configure() error {
	p.sdk.describe("Tells Akin of stored and deleted instances, and links to similar cases.")
	cfg, err := relay.ParseConfig(p.sdk.configuration())
	if err != nil {
		return err
	}
	if cfg.NATSURL != "" {
		host := relay.Host{Get: p.sdk.get, Property: p.sdk.property, SetProperty: p.sdk.setProperty, Warn: p.sdk.logWarning}
		if p.relay, err = relay.Open(cfg, host); err != nil {
			return err
		}
	}
	if cfg.PageURL != "" {
		p.sdk.extendExplorer(explorer.Script(cfg.PageURL, cfg.Archive))
	}
	return nil
}

//export akinStoring
func akinStoring() {
	if p := current.Load(); p != nil {
		defer p.survive()
		p.relay.Storing()
	}
}

//export akinChanged
func akinChanged(change C.OrthancPluginChangeType, resource C.OrthancPluginResourceType, id *C.char) {
	p := current.Load()
	if p == nil {
		return
	}
	defer p.survive()
	switch change {
	case C.OrthancPluginChangeType_OrthancStarted:
		p.start.Do(func() { go p.relay.Run(p.running) })
	case C.OrthancPluginChangeType_NewInstance:
		p.relay.Stored()
	case C.OrthancPluginChangeType_Deleted:
		if resource == C.OrthancPluginResourceType_Instance { // a deleted study tells of each of its instances
			p.relay.Deleted(C.GoString(id))
		}
	case C.OrthancPluginChangeType_OrthancStopped: // deletions may still follow
		p.cancel()
		p.sdk.advance(stopped)
	}
}

// akinFinalize does not wait for the relay, which may be waiting for NATS. It cuts it off from Orthanc instead.
//
//export akinFinalize
func akinFinalize() {
	p := current.Swap(nil)
	if p == nil {
		return
	}
	defer p.sdk.advance(finalized)
	defer p.survive()
	p.cancel()
	if err := p.relay.Close(); err != nil {
		p.sdk.logError("closing the spool: " + err.Error())
	}
}

// survive is deferred in every call from Orthanc, which a panic would end.
func (p *plugin) survive() {
	if fault := recover(); fault != nil {
		p.sdk.logError(fmt.Sprintf("a fault in the plugin: %v\n%s", fault, debug.Stack()))
	}
}

// version is never freed: Orthanc may keep the pointer.
var version = sync.OnceValue(func() *C.char {
	if build, ok := debug.ReadBuildInfo(); ok {
		return C.CString(build.Main.Version)
	}
	return C.CString("unknown")
})

//export akinVersion
func akinVersion() *C.char { return version() }
