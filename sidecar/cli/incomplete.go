package cli

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

const incompleteWarning = "This may be incomplete: some stored images are still being prepared for look-up. " +
	"`akin status` shows how many."

// incompleteWatch passes requests on, and notes whether any answer has the [api.IncompleteHeader].
type incompleteWatch struct {
	next http.RoundTripper
	seen atomic.Bool
}

func (w *incompleteWatch) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(r)
	if err == nil && response.Header.Get(api.IncompleteHeader) != "" {
		w.seen.Store(true)
	}
	return response, err
}

// warningIfIncomplete returns a command's body that ends with a warning if one of its answers may have lacked images.
func warningIfIncomplete(cmd *cobra.Command, body func(*client, []string) error) func(*client, []string) error {
	return func(c *client, args []string) error {
		watch := &incompleteWatch{next: c.transport}
		c.transport = watch
		err := body(c, args)
		if watch.seen.Load() {
			fmt.Fprintln(cmd.ErrOrStderr(), incompleteWarning)
		}
		return err
	}
}
