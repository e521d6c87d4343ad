package cli

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/api"
)

// This file has the steps of the tour that need synthetic radiographs, since they rely on knowing what each shows.

// teachGroup shows Akin's first question about the images without a label, and answers it truly.
func (d *demo) teachGroup(c *client) error {
	question, err := request[api.Question](c, "GET /teach/next", nil, nil)
	if err != nil {
		return err
	}
	truth := map[string]irma.Code{}
	for _, img := range d.training {
		truth[img.uid] = img.shows
	}
	code := truth[question.Images[0].SOPInstanceUID]
	answer := api.TeachingAnswer{Code: code.String()}
	for _, img := range question.Images {
		if truth[img.SOPInstanceUID] != code {
			answer.Except = append(answer.Except, img.SOPInstanceUID)
		}
	}
	answered, err := request[api.Question](c, fmt.Sprintf("POST /teach/%d", question.ID), nil, answer)
	if err != nil {
		return err
	}
	d.say(
		"Some headers name no body part, so Akin asks about a group of %d like images. Answering as a person would: %s.",
		len(question.Images),
		answered.Answer.Meaning,
	)
	return nil
}

// showWrongHeader shows what Akin makes of the image whose header is wrong.
func (d *demo) showWrongHeader(c *client) error {
	stored, err := request[api.Record](c, "GET "+instancePath(d.misfiled.uid), nil, nil)
	if err != nil || stored.Annotation == nil {
		return err
	}
	d.say("\nThe header of %s is wrong. Akin weighs it against the pixels, and changes nothing in the archive:\n",
		d.misfiled.name)
	for _, witness := range stored.Annotation.Witnesses {
		d.say("  %s", describeWitness(witness))
	}
	d.say("  The tag: %s", stored.Meaning)
	if stored.Held == nil {
		return nil
	}
	d.say("\nIts report waits for review. Confirming the tag, as a person would, has the right one written.")
	route := "PUT " + instancePath(d.misfiled.uid) + "/correction"
	_, err = request[api.Record](c, route, nil, api.Correction{Code: stored.Code})
	return err
}

// showRouted waits until the route has sent all that is due, and lists what the receiver has got.
func (d *demo) showRouted(c *client) error {
	isBusy := func(destination api.DestinationStatus) bool {
		return destination.Pending > 0 && destination.Fault == ""
	}
	for {
		status, err := getStatus(c)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(status.Destinations, isBusy) {
			break
		}
		time.Sleep(demoPollPause)
	}
	d.say("\nA route sends each new image that shows %q to another system, whatever its header says. It has sent:\n",
		demoRouteShows)
	for _, uid := range d.receiver.received() {
		d.say("  %s", d.storedNames[uid])
	}
	return nil
}

// showBoxSearch finds the knees whose joint is most like that of one of them.
func (d *demo) showBoxSearch(c *client) error {
	// This is the middle of a phantom knee, which is 320 by 512 pixels.
	const joint = "60,180,200,150"
	query := url.Values{"k": {"3"}, "box": {joint}}
	found, err := request[api.Results](c, "GET "+instancePath(d.boxed.uid)+"/similar", query, nil)
	if err != nil {
		return err
	}
	d.say("\nCases similar within a box round the joint of %s, and the same place in each:\n", d.boxed.name)
	t := newTable("image", "distance", "box")
	for _, result := range found.Results {
		t.add(d.storedNames[result.SOPInstanceUID], result.Distance, boxText(result.Box))
	}
	return t.writeText(d.cmd.OutOrStdout())
}
