package cli

import (
	"fmt"
	"io"
	"net/http"
	"sync"
)

// handlerTransport passes requests straight to a handler, without a network. An answer is read while the handler
// writes it, so a long one takes no memory.
type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	// A handler may count on a body, which a client's request need not have.
	if r.Body == nil {
		r.Body = http.NoBody
	}
	reader, writer := io.Pipe()
	answer := &pipedAnswer{PipeWriter: writer, header: http.Header{}, started: make(chan *http.Response, 1)}
	body := &pipedBody{PipeReader: reader}
	body.handler.Go(func() { answer.serve(t.handler, r) })

	response := <-answer.started
	response.Body = body
	return response, nil
}

// pipedAnswer is the [http.ResponseWriter] of a [handlerTransport].
type pipedAnswer struct {
	*io.PipeWriter
	header http.Header
	// started gets the response, without its body, once the handler has set the status.
	started    chan *http.Response
	hasStarted bool
}

// serve runs the handler, and ends the body as a server would.
func (a *pipedAnswer) serve(handler http.Handler, r *http.Request) {
	defer func() {
		var err error
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			err = io.ErrUnexpectedEOF
		default:
			panic(cause)
		}
		a.WriteHeader(http.StatusOK)
		a.CloseWithError(err)
	}()
	handler.ServeHTTP(a, r)
}

func (a *pipedAnswer) Header() http.Header { return a.header }

func (a *pipedAnswer) WriteHeader(status int) {
	if a.hasStarted {
		return
	}
	a.hasStarted = true
	a.started <- &http.Response{
		StatusCode: status,
		Status:     fmt.Sprintf("%d %s", status, http.StatusText(status)),
		Header:     a.header.Clone(),
	}
}

func (a *pipedAnswer) Write(data []byte) (int, error) {
	a.WriteHeader(http.StatusOK)
	return a.PipeWriter.Write(data)
}

// pipedBody is the body of a [pipedAnswer].
type pipedBody struct {
	*io.PipeReader
	handler sync.WaitGroup
}

// Close waits for the handler, so that its entry is in the audit log before the command ends.
func (b *pipedBody) Close() error {
	err := b.PipeReader.Close()
	b.handler.Wait()
	return err
}
