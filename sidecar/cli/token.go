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
	return group("token", "Give people and programs their own tokens", tokenCreate(), tokenList(), tokenRenew(), tokenRevoke())
}

func tokenCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it this once",
		Long: `A reader searches and looks, an annotator also corrects and marks, and an admin
also runs the installation. No role shows cervigrams, or patients' names and birth
dates: those need --grant. The name appears in the audit log and in corrected reports.`,
		Example: "  akin token create viewer\n  akin token create j.okafor --role annotator --archive main --grant names,cervigrams --days 90",
		Args:    cobra.ExactArgs(1),
	}
	out, wanted := formatFlag(cmd), api.Holder{}
	cmd.Flags().StringVar(&wanted.Role, "role", "reader", "reader, annotator or admin")
	cmd.Flags().StringSliceVar(&wanted.Archives, "archive", nil, "only these `archives` (default all)")
	cmd.Flags().StringSliceVar(&wanted.Grants, "grant", []string{}, "any of cervigrams and names")
	days := cmd.Flags().Uint16("days", 0, "end the token after so many days (default never)")
	return withClient(cmd, false, func(c *client, args []string) error {
		if wanted.Name = args[0]; *days > 0 {
			wanted.ExpiresAt = time.Now().AddDate(0, 0, int(*days))
		}
		token, err := request[api.Token](c, "POST /tokens", nil, wanted)
		if err != nil {
			return err
		}
		return printSecret(cmd, out, token)
	})
}

func tokenRenew() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "renew NAME",
		Short: "Give a token a new secret, and end the old one",
		Long: `Renew is for the same holder, whose markings stay theirs. A token that is revoked
and made again under its name is taken for someone else's.`,
		Example: "  akin token renew j.okafor --days 90",
		Args:    cobra.ExactArgs(1),
	}
	out := formatFlag(cmd)
	days := cmd.Flags().Uint16("days", 0, "end the token so many days from now (default: when it would have)")
	return withClient(cmd, false, func(c *client, args []string) error {
		query := url.Values{}
		if *days > 0 {
			query.Set("expires_at", time.Now().AddDate(0, 0, int(*days)).Format(time.RFC3339))
		}
		token, err := request[api.Token](c, "POST /tokens/"+url.PathEscape(args[0])+"/renewal", query, nil)
		if err != nil {
			return err
		}
		return printSecret(cmd, out, token)
	})
}

func printSecret(cmd *cobra.Command, out *format, token api.Token) error {
	if *out != "table" {
		t := newTable("name", "token")
		t.add(token.Name, token.Secret)
		return out.print(cmd, token, t)
	}
	note(cmd, "Keep this token now; Akin cannot show it again.")
	_, err := fmt.Fprintln(cmd.OutOrStdout(), token.Secret)
	return err
}

func tokenTable(tokens ...*api.Token) *table {
	t := newTable("name", "role", "archives", "grants", "expires", "created", "created_by")
	for _, token := range tokens {
		var expires any = token.ExpiresAt
		if token.ExpiresAt.IsZero() {
			expires = "never"
		}
		t.add(token.Name, token.Role, cmp.Or(strings.Join(token.Archives, ","), "(all)"), strings.Join(token.Grants, ","), expires, token.CreatedAt, token.CreatedBy)
	}
	return t
}

func tokenList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the named tokens", Example: "  akin token list", Args: cobra.NoArgs}
	out := formatFlag(cmd)
	return withClient(cmd, false, func(c *client, _ []string) error {
		list, err := request[api.Tokens](c, "GET /tokens", nil, nil)
		if err != nil {
			return err
		}
		return out.print(cmd, list, tokenTable(list.Tokens...))
	})
}

func tokenRevoke() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke NAME", Short: "End a token at once, with its sessions", Example: "  akin token revoke viewer", Args: cobra.ExactArgs(1)}
	out := formatFlag(cmd)
	return withClient(cmd, false, func(c *client, args []string) error {
		token, err := request[*api.Token](c, "DELETE /tokens/"+url.PathEscape(args[0]), nil, nil)
		if err != nil {
			return err
		}
		return out.print(cmd, token, tokenTable(token))
	})
}
