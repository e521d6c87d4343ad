package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/store"
)

func modelCommand() *cobra.Command {
	return group("model", "Manage the models that Akin trains on the site's images",
		modelSubcommand(&cobra.Command{Use: "list", Short: "List the versions, with their checks on held-out patients", Args: cobra.NoArgs}, nil),
		modelSubcommand(&cobra.Command{Use: "train", Short: "Train a version now, and promote it if it passes its check", Args: cobra.NoArgs},
			func(*client, []string) (string, error) { return "POST /models", nil }),
		modelSubcommand(&cobra.Command{
			Use: "use VERSION", Short: "Tag with another version; no report changes", Example: "  akin model use 2", Args: cobra.ExactArgs(1),
		}, versionRoute("POST /models/%s/use")),
		modelSubcommand(&cobra.Command{
			Use: "approve [VERSION]", Short: "Let the active version, and its successors, write reports", Args: cobra.MaximumNArgs(1),
		}, versionRoute("POST /models/%s/approve")),
		modelSubcommand(&cobra.Command{
			Use: "remove VERSION", Short: "Delete the file of a version that is not the active one", Args: cobra.ExactArgs(1),
		}, versionRoute("DELETE /models/%s")),
	)
}

// modelSubcommand calls the route that change names, if any, and then lists the models.
func modelSubcommand(cmd *cobra.Command, change func(*client, []string) (route string, err error)) *cobra.Command {
	out := formatFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		if change != nil {
			route, err := change(c, args)
			if err == nil {
				_, err = request[store.Model](c, route, nil, nil)
			}
			if err == nil {
				err = c.catchUp()
			}
			if err != nil {
				return err
			}
		}
		list, err := request[api.Models](c, "GET /models", nil, nil)
		if err != nil {
			return err
		}
		t := newTable("version", "active", "approved", "trained_at", "images", "classes", "error_per_1000", "agreement", "verdict")
		for _, m := range list.Models {
			verdict := m.Check.Verdict
			if m.Removed {
				verdict = "removed"
			} else if m.Tainted {
				verdict += "; learnt from a forgotten patient"
			}
			t.add(m.Version, m.Active, m.Approved, m.TrainedAt, m.Images, m.Classes, m.Check.Error, m.Check.Agreement, verdict)
		}
		return out.print(cmd, list, t)
	})
}

// versionRoute fills a route in with the version in the arguments, or else on the active one.
func versionRoute(route string) func(*client, []string) (string, error) {
	return func(c *client, args []string) (string, error) {
		if len(args) == 1 {
			version := strings.TrimPrefix(args[0], store.SitePrefix)
			if _, err := strconv.Atoi(version); err != nil {
				return "", usagef("%q is not a version from `akin model list`", args[0])
			}
			return fmt.Sprintf(route, version), nil
		}
		list, err := request[api.Models](c, "GET /models", nil, nil)
		if i := slices.IndexFunc(list.Models, func(m *store.Model) bool { return m.Active }); i >= 0 {
			return fmt.Sprintf(route, strconv.Itoa(list.Models[i].Version)), nil
		}
		return "", cmp.Or(err, errors.New("no model is active; see `akin model list`"))
	}
}
