package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Print a link that logs a browser in, once",
		Long: `On the server's machine the link is the administrator's. With --server it is that
of whoever holds $AKIN_TOKEN. It holds no token, and ends after ten minutes.`,
		Example: "  akin login --config akin.toml\n" +
			"  akin login --server https://akin.example.org",
		Args: cobra.NoArgs,
	}
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		if c.standalone() {
			return errors.New("no server has the data folder open; start `akin serve` first")
		}
		link, err := createLoginLink(c)
		if err != nil {
			return err
		}
		notef(cmd, "This link works once, until %s.", link.ExpiresAt.Local().Format(time.TimeOnly))
		_, err = fmt.Fprintln(cmd.OutOrStdout(), printable(link.URL))
		return err
	})
}

func createLoginLink(c *client) (api.LoginLink, error) {
	return request[api.LoginLink](c, "POST /login/links", nil, nil)
}
