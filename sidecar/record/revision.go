package record

// Revision is the latest change of one image: its addition, an edit or its removal.
type Revision struct {
	// Number grows with every change of any image.
	Number   int64
	Instance int64
	Kind     Kind
	Archive  string
	ImageUID string
	Removed  bool
}

// RevisionLog says which revisions a database can still tell of. It is stored as JSON.
type RevisionLog struct {
	// Epoch changes with a restore, after which the same numbers are given to other changes.
	Epoch uint32 `json:"epoch"`
	// PrunedUpTo is the greatest number of a removal that is no longer kept.
	PrunedUpTo int64 `json:"pruned_up_to"`
}
