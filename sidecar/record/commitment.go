package record

import "time"

// OwedCommitment is a modality's request for storage commitment, until the modality has the result.
type OwedCommitment struct {
	// Caller is the modality's AE title, and Archive the one that its pushes belong to.
	Caller, Archive string
	TransactionUID  string
	// RelayUID is the Transaction UID under which Akin passes the request on to the archive.
	RelayUID string
	Stage    CommitmentStage
	Items    []CommitmentItem
	Received time.Time
	// Due is when to work on it next.
	Due time.Time
}

// CommitmentStage says how far an [OwedCommitment] has come.
type CommitmentStage string

// These are the stages, in order.
const (
	// CommitmentChecking means that some instances have yet to be read back from the archive.
	CommitmentChecking CommitmentStage = "checking"
	// CommitmentRelayed means that the archive has been asked for its own commitment.
	CommitmentRelayed CommitmentStage = "relayed"
	// CommitmentDecided means that the result is ready for the modality.
	CommitmentDecided CommitmentStage = "decided"
)

// CommitmentItem is one instance of an [OwedCommitment].
type CommitmentItem struct {
	SOPClassUID    string `json:"class"`
	SOPInstanceUID string `json:"uid"`
	// Checked tells that the instance has been read back from the archive, or has failed.
	Checked bool `json:"checked,omitempty"`
	// FailureReason is 0 unless the instance has failed (PS3.3 C.14.1.1).
	FailureReason uint16 `json:"failure,omitempty"`
}
