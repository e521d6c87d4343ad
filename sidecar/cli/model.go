package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
)

func modelCommand() *cobra.Command {
	return parentCommand("model", "Manage the models that Akin trains on the site's images",
		modelListCommand(),
		modelTrainCommand(),
		modelUseCommand(),
		modelApproveCommand(),
		modelRemoveCommand(),
	)
}

func modelListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the versions, with their checks on held-out patients",
		Args:  cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		return printModels(c, out)
	})
}

func modelTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train a version now, and promote it if it passes its check",
		Args:  cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		return changeModels(c, out, "POST /models")
	})
}

func modelUseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "use VERSION",
		Short:   "Tag with another version; new images get no report unless it is approved",
		Example: "  akin model use 2",
		Args:    cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		path, err := modelPath(c, args)
		if err != nil {
			return err
		}
		model, err := request[api.Model](c, "POST "+path+"/use", nil, nil)
		if err != nil {
			return err
		}
		if !model.Approved {
			notef(cmd, "Version %d is not approved, so no tag is reported until `akin model approve`.", model.Version)
		}
		return refreshAndPrintModels(c, out)
	})
}

func modelApproveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve [VERSION]",
		Short: "Let the active version, and its successors, write reports",
		Args:  cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		path, err := modelPath(c, args)
		if err != nil {
			return err
		}
		return changeModels(c, out, "POST "+path+"/approve")
	})
}

func modelRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove VERSION",
		Short: "Delete the file of a version that is not the active one",
		Args:  cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		path, err := modelPath(c, args)
		if err != nil {
			return err
		}
		return changeModels(c, out, "DELETE "+path)
	})
}

// modelPath returns the API's path of the model that the argument names, as "2" or as "site-2".
// Without an argument, it returns that of the active model.
func modelPath(c *client, args []string) (string, error) {
	if len(args) == 0 {
		return activeModelPath(c)
	}
	number := strings.TrimPrefix(args[0], record.SiteModelPrefix)
	if _, err := strconv.Atoi(number); err != nil {
		return "", usageErrorf("%q is not a version from `akin model list`", args[0])
	}
	return "/models/" + number, nil
}

func activeModelPath(c *client) (string, error) {
	list, err := request[api.Models](c, "GET /models", nil, nil)
	if err != nil {
		return "", err
	}
	for _, model := range list.Models {
		if model.Active {
			return "/models/" + strconv.Itoa(model.Version), nil
		}
	}
	return "", errors.New("no model is active; see `akin model list`")
}

// changeModels calls a route that changes the models, has the stored images follow, and then lists the models.
func changeModels(c *client, out *printer, route string) error {
	if _, err := request[api.Model](c, route, nil, nil); err != nil {
		return err
	}
	return refreshAndPrintModels(c, out)
}

func refreshAndPrintModels(c *client, out *printer) error {
	if err := c.refreshOutdated(); err != nil {
		return err
	}
	return printModels(c, out)
}
