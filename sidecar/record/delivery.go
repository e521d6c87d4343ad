package record

import "time"

// Delivery is one item about one image that waits to be sent to one destination, such as a result event for a webhook.
// The deliveries about one image reach a destination in the order in which they were queued.
type Delivery struct {
	ID int64
	// Destination has the sort and the name, such as "webhook/engine".
	Destination string
	Archive     string
	ImageUID    string
	// Kind is that of the image. It decides who may see the delivery.
	Kind Kind
	// Patient is the patient key, by which forgetting a patient finds the delivery.
	Patient string

	// Payload is whatever the destination needs in order to send the item. It never changes.
	Payload []byte
	// Bulk lets all other deliveries go first. It is for what a backfill, a new model or a cohort causes.
	Bulk bool
	// OnceKey, if it is not empty, keeps the destination from getting a second delivery with the same key.
	// The key is remembered after the sending, and after the image has gone, until its patient is forgotten.
	OnceKey string
	// NotBefore is the earliest time of the first attempt. It is zero for at once, and is not read back.
	NotBefore time.Time

	State    DeliveryState
	Attempts int
	// Error is the cause of the last failed attempt.
	Error   string
	Created time.Time
}

// Expired is the state of a delivery that was dropped because it had waited too long. Only their number is kept.
const Expired DeliveryState = "expired"

// NewDelivery returns a delivery about an image.
func NewDelivery(i *Instance, payload []byte) *Delivery {
	return &Delivery{
		Archive:  i.Archive,
		ImageUID: i.SOPInstanceUID,
		Kind:     i.Kind,
		Patient:  i.PatientKey(),
		Payload:  payload,
	}
}

// DeliverySelection picks deliveries. A zero field lets everything through.
type DeliverySelection struct {
	Archives    []string
	Kinds       []Kind
	Destination string
	ImageUID    string
}

// DeliveryCount is the number of a destination's deliveries in one state.
type DeliveryCount struct {
	Destination string
	State       DeliveryState
	Count       int
	// Oldest is when the first of them was queued. It has a meaning only for those that are pending or failed.
	Oldest time.Time
	// WithError counts those whose last attempt ended in an error, and Error is one of those errors.
	WithError int
	Error     string
}
