//go:build orthanc

// Native is Akin's plugin for Orthanc. It binds the packages relay and explorer
// to Orthanc's C interface, and needs the SDK's header to build:
//
//	go build -tags orthanc -buildmode=c-shared -o libOrthancAkin.so ./plugin/orthanc/native
//
// A Go library is never unloaded. After /tools/reset Orthanc initializes the same
// copy again, so all state is reached through one pointer, which each start replaces.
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

	relayContext context.Context
	stopRelay    context.CancelFunc
	startRelay   sync.Once
}

// current is nil while the plugin has no relay.
var current atomic.Pointer[plugin]

// main is never called, but a C library that is written in Go must have one.
func main() {}

// akinInitialize starts the plugin, and tells whether it wants Orthanc's callbacks.
//
//export akinInitialize
func akinInitialize(orthanc *C.OrthancPluginContext) bool {
	akinFinalize()
	p := &plugin{sdk: &sdk{orthanc: orthanc}}
	defer p.recoverPanic()
	if err := p.configure(); err != nil {
		p.sdk.logError("the plugin is off: " + err.Error())
	}
	if p.relay == nil {
		return false
	}
	p.relayContext, p.stopRelay = context.WithCancel(context.Background())
	current.Store(p)
	return true
}

// configure reads Orthanc's configuration, and sets up the relay and the button if it asks for them.
func (p *plugin) configure() error {
	p.sdk.setDescription("Tells Akin of stored and deleted instances, and links to similar cases.")
	cfg, err := relay.ParseConfig(p.sdk.configuration())
	if err != nil {
		return err
	}
	if cfg.NATSURL != "" {
		host := relay.Host{Get: p.sdk.get, Property: p.sdk.property, SetProperty: p.sdk.setProperty, Warn: p.sdk.logWarning}
		p.relay, err = relay.Open(cfg, host)
		if err != nil {
			return err
		}
	}
	if cfg.PageURL != "" {
		p.sdk.extendExplorer(explorer.Script(cfg.PageURL, cfg.Archive))
	}
	return nil
}

// akinStoring is called before Orthanc stores an instance.
//
//export akinStoring
func akinStoring() {
	p := current.Load()
	if p == nil {
		return
	}
	defer p.recoverPanic()
	p.relay.Storing()
}

// akinChanged is Orthanc's change callback.
//
//export akinChanged
func akinChanged(change C.OrthancPluginChangeType, resource C.OrthancPluginResourceType, id *C.char) {
	p := current.Load()
	if p == nil {
		return
	}
	defer p.recoverPanic()
	switch change {
	case C.OrthancPluginChangeType_OrthancStarted:
		p.startRelay.Do(func() { go p.relay.Run(p.relayContext) })
	case C.OrthancPluginChangeType_NewInstance:
		p.relay.Stored()
	case C.OrthancPluginChangeType_Deleted:
		// When a study or a series is deleted, Orthanc also calls this for each of its instances.
		if resource == C.OrthancPluginResourceType_Instance {
			p.relay.Deleted(C.GoString(id))
		}
	case C.OrthancPluginChangeType_OrthancStopped:
		// The spool stays open until akinFinalize, because callbacks for deletions may still follow.
		p.stopRelay()
		p.sdk.enterStage(stopped)
	}
}

// akinFinalize stops the plugin. It does not wait for the relay, which may itself be waiting for NATS.
// Instead it makes the relay's further calls to Orthanc fail.
//
//export akinFinalize
func akinFinalize() {
	p := current.Swap(nil)
	if p == nil {
		return
	}
	defer p.sdk.enterStage(finalized)
	defer p.recoverPanic()
	p.stopRelay()
	if err := p.relay.Close(); err != nil {
		p.sdk.logError("closing the spool: " + err.Error())
	}
}

// recoverPanic logs a panic, which would otherwise end the Orthanc process. Every call from Orthanc defers it.
func (p *plugin) recoverPanic() {
	if fault := recover(); fault != nil {
		p.sdk.logError(fmt.Sprintf("a fault in the plugin: %v\n%s", fault, debug.Stack()))
	}
}

// version returns the plugin's version as a C string. That is never freed, because Orthanc may keep the pointer.
var version = sync.OnceValue(func() *C.char {
	if build, ok := debug.ReadBuildInfo(); ok {
		return C.CString(build.Main.Version)
	}
	return C.CString("unknown")
})

//export akinVersion
func akinVersion() *C.char { return version() }
