package routing

import (
	"encoding/json"
	"strings"

	"example.com/akin/sidecar/record"
)

// cause is why an image was queued.
type cause string

const (
	// arrived is the cause for a new image that matches the rule.
	arrived cause = "arrived"
	// corrected is the cause for an image that a person's correction has made match.
	corrected cause = "corrected"
	// inStudy is the cause for an image that goes along with one of its study.
	inStudy cause = "study"
	// asPrior is the cause for an image that goes along with a later one of its patient.
	asPrior cause = "prior"
	// requested is the cause for an image of a cohort.
	requested cause = "requested"
)

// order is the payload of a route's delivery. It is stored as JSON.
type order struct {
	Cause cause `json:"cause"`
	// PriorOf names the image that a prior goes along with.
	PriorOf imageName `json:"prior_of,omitzero"`
	// By is the administrator who asked for a cohort.
	By string `json:"by,omitempty"`
}

type imageName struct {
	Archive string `json:"archive"`
	UID     string `json:"uid"`
}

// key is the OnceKey of a route's delivery. It outlives the delivery, and so is the memory of what was sent.
type key struct {
	// pixels is the digest of the picture. It comes first, so that all the deliveries of a picture can be looked up.
	pixels string
	// study is the UID of the study for which the image is sent. That of a prior is the later one.
	study string
	// repeat is empty, or sets apart a delivery that an earlier one of the same image must not keep out of the queue.
	repeat string
}

const keySeparator = "/"

// keyOf returns the key of an image's first delivery for its own study.
func keyOf(i *record.Instance) key { return key{pixels: i.Pixels, study: i.StudyInstanceUID} }

// keyIn returns the key of a route's delivery.
func keyIn(d *record.Delivery) key {
	var k key
	var rest string
	k.pixels, rest, _ = strings.Cut(d.OnceKey, keySeparator)
	k.study, rest, _ = strings.Cut(rest, keySeparator)
	_, k.repeat, _ = strings.Cut(rest, keySeparator)
	return k
}

// newDelivery returns the delivery of an image.
func newDelivery(i *record.Instance, k key, o order) *record.Delivery {
	// An order has only strings, whose encoding cannot fail.
	payload, _ := json.Marshal(o)
	d := record.NewDelivery(i, payload)
	image := i.Archive + " " + i.SOPInstanceUID
	d.OnceKey = strings.Join([]string{k.pixels, k.study, image, k.repeat}, keySeparator)
	d.Bulk = o.Cause == requested
	return d
}
