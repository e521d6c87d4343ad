package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func tokenCommand() *cobra.Command {
	return parentCommand("token", "Give people and programs their own tokens",
		tokenCreateCommand(),
		tokenListCommand(),
		tokenRenewCommand(),
		tokenRevokeCommand(),
	)
}

func tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it this once",
		Long: `A reader searches and looks, an annotator also corrects and marks, and an admin
also runs the installation. No role shows cervigrams, or patients' names and birth
dates: those need --grant. The name appears in the audit log and in corrected reports.`,
		Example: "  akin token create viewer\n" +
			"  akin token create j.okafor --role annotator --archive main --grant names,cervigrams --days 90",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	var holder api.Holder
	cmd.Flags().StringVar(&holder.Role, "role", "reader", "reader, annotator or admin")
	cmd.Flags().StringSliceVar(&holder.Archives, "archive", nil, "only these `archives` (default all)")
	cmd.Flags().StringSliceVar(&holder.Grants, "grant", []string{}, "any of cervigrams, names and report_text")
	days := cmd.Flags().Uint16("days", 0, "end the token after so many days (default never)")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		holder.Name = args[0]
		if *days > 0 {
			holder.ExpiresAt = daysFromNow(*days)
		}
		token, err := request[api.Token](c, "POST /tokens", nil, holder)
		if err != nil {
			return err
		}
		return printSecret(cmd, out, token)
	})
}

func tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the named tokens",
		Example: "  akin token list",
		Args:    cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		list, err := request[api.Tokens](c, "GET /tokens", nil, nil)
		if err != nil {
			return err
		}
		return out.print(list, tokenTable(list.Tokens...))
	})
}

func tokenRenewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "renew NAME",
		Short: "Give a token a new secret, and end the old one",
		Long: `Renew is for the same holder, whose markings stay theirs. A token that is revoked
and made again under its name is taken for someone else's.`,
		Example: "  akin token renew j.okafor --days 90",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	days := cmd.Flags().Uint16("days", 0, "end the token so many days from now (default: when it would have)")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		query := url.Values{}
		if *days > 0 {
			query.Set("expires_at", daysFromNow(*days).Format(time.RFC3339))
		}
		token, err := request[api.Token](c, "POST "+tokenPath(args[0])+"/renewal", query, nil)
		if err != nil {
			return err
		}
		return printSecret(cmd, out, token)
	})
}

func tokenRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a token at once, with its sessions",
		Example: "  akin token revoke viewer",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		token, err := request[*api.Token](c, "DELETE "+tokenPath(args[0]), nil, nil)
		if err != nil {
			return err
		}
		return out.print(token, tokenTable(token))
	})
}

func tokenPath(name string) string { return "/tokens/" + url.PathEscape(name) }

func daysFromNow(days uint16) time.Time { return time.Now().AddDate(0, 0, int(days)) }

// printSecret prints a new token. In the default format, the secret stands alone, so that a shell can capture it.
func printSecret(cmd *cobra.Command, out *printer, token api.Token) error {
	if out.format == formatTable {
		notef(cmd, "Keep this token now; Akin cannot show it again.")
		_, err := fmt.Fprintln(cmd.OutOrStdout(), token.Secret)
		return err
	}
	t := newTable("name", "token")
	t.add(token.Name, token.Secret)
	return out.print(token, t)
}

func tokenTable(tokens ...*api.Token) *table {
	t := newTable("name", "role", "archives", "grants", "expires", "created", "created_by")
	for _, token := range tokens {
		archives := cmp.Or(strings.Join(token.Archives, ","), "(all)")
		grants := strings.Join(token.Grants, ",")
		var expires any = token.ExpiresAt
		if token.ExpiresAt.IsZero() {
			expires = "never"
		}
		t.add(token.Name, token.Role, archives, grants, expires, token.CreatedAt, token.CreatedBy)
	}
	return t
}
