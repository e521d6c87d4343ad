package cli

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"

	"example.com/akin/dimse"
	"example.com/akin/sidecar/config"
)

const (
	demoRouteShows    = "chest"
	demoReceiverTitle = "CHEST_AI"
)

// demoReceiver is the destination of the demo's route. It takes C-STORE on loopback, and keeps only the UIDs.
type demoReceiver struct {
	listener net.Listener

	mu   sync.Mutex
	uids []string
}

// startDemoReceiver serves on a free port until ctx ends or the listener is closed.
func startDemoReceiver(ctx context.Context) (*demoReceiver, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &demoReceiver{listener: listener}
	server := &dimse.Server{AETitle: demoReceiverTitle, Store: r.store}
	// A failure of the receiver shows as a fault of the route.
	go func() { _ = server.Serve(ctx, listener) }()
	return r, nil
}

// route returns the route that leads to the receiver.
func (r *demoReceiver) route() *config.Route {
	return &config.Route{
		Name:    "chest-ai",
		Shows:   demoRouteShows,
		URL:     "dicom://" + r.listener.Addr().String(),
		AETitle: demoReceiverTitle,
	}
}

func (r *demoReceiver) store(_ context.Context, object *dimse.Object) error {
	if _, err := io.Copy(io.Discard, object.Data); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uids = append(r.uids, object.SOPInstanceUID)
	return nil
}

// received returns the SOP Instance UIDs of the objects that have come.
func (r *demoReceiver) received() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.uids)
}
