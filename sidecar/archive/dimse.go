package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

// Mover is an archive that may fetch by C-MOVE, whose objects then come to Akin's DICOM port.
type Mover interface {
	// Moved takes an object if it answers a request of Akin's, and so is no push.
	Moved(object *dimse.Object) (bool, error)
}

// keepOpen is how long an association waits for the next query. Archives allow few of them.
const keepOpen = time.Second

// node is an archive behind DIMSE.
type node struct {
	*census
	cfg    *config.Archive
	dialer dimse.Dialer

	idle    atomic.Pointer[dimse.Association] // for queries
	expiry  *time.Timer                       // releases it
	awaited sync.Map                          // a dimse.StoreFunc for each SOP Instance UID being moved
}

func newNode(cfg *config.Archive) *node {
	n := &node{cfg: cfg}
	n.dialer = dimse.Dialer{CalledAE: cfg.AETitle, CallingAE: cfg.CallingAE}
	n.dialer.Address, n.dialer.TLS = cfg.Node()
	n.expiry = time.AfterFunc(keepOpen, func() {
		if a := n.idle.Swap(nil); a != nil {
			_ = a.Close()
		}
	})
	n.census = &census{find: n.find}
	return n
}

// once runs an exchange on an association of its own. Whether the release succeeds changes nothing.
func (n *node) once(ctx context.Context, exchange func(*dimse.Association) error, proposals ...dimse.Proposal) error {
	a, err := n.dialer.Dial(ctx, proposals...)
	if err != nil {
		return err
	}
	defer a.Close()
	return exchange(a)
}

func (n *node) Ping(ctx context.Context) error {
	return n.once(ctx, func(a *dimse.Association) error { return a.Echo(ctx) }, dimse.Proposal{SOPClassUID: dimse.Verification})
}

func (n *node) find(ctx context.Context, level dimse.Level, keys match) (found []match, capped bool, err error) {
	query := func(a *dimse.Association) error {
		found, capped = nil, false
		defer n.park(a)
		return a.Find(ctx, dimse.Query{Level: level, Keys: keys}, func(ds dicomio.Dataset) bool {
			found = append(found, keys.answered(ds.Texts))
			capped = len(found) >= mostMatches
			return !capped
		})
	}
	a := n.idle.Swap(nil)
	if a != nil {
		err = query(a)
	}
	if _, answered := errors.AsType[*dimse.StatusError](err); a == nil || (err != nil && !answered) { // the archive may have dropped it
		if a, err = n.dialer.Dial(ctx, dimse.Proposal{SOPClassUID: dimse.StudyRootFind}); err == nil {
			err = query(a)
		}
	}
	if refusal, ok := errors.AsType[*dimse.StatusError](err); ok {
		// There is no status for "too many matches", and archives have chosen these.
		if s := refusal.Status; s == dimse.Cancelled || s.Warning() || (len(found) > 0 && s>>8 == dimse.OutOfResources>>8) {
			return found, true, nil
		}
	}
	if err != nil {
		return nil, false, fmt.Errorf("C-FIND: %w", err)
	}
	return found, capped, nil
}

// park offers an association to the next query, and releases it if none comes.
func (n *node) park(a *dimse.Association) {
	if a.Err() != nil {
		return
	}
	if other := n.idle.Swap(a); other != nil {
		_ = other.Close()
	}
	n.expiry.Reset(keepOpen)
}

func uniqueKeys(i event.Instance) match {
	return match{tag.StudyInstanceUID: i.StudyInstanceUID, tag.SeriesInstanceUID: i.SeriesInstanceUID, tag.SOPInstanceUID: i.SOPInstanceUID}
}

// lookUp returns the match for an instance, or [ErrAbsent] if a complete answer lacks it.
func (n *node) lookUp(ctx context.Context, i event.Instance) (match, error) {
	found, capped, err := n.find(ctx, dimse.Image, uniqueKeys(i).with(tag.SOPClassUID, ""))
	for _, m := range found {
		if m[tag.SOPInstanceUID] == i.SOPInstanceUID {
			return m, nil
		}
	}
	if capped || len(found) > 0 {
		return nil, errors.New("C-FIND: the archive does not match on the SOP Instance UID")
	}
	return nil, cmp.Or(err, ErrAbsent)
}

func (n *node) Holds(ctx context.Context, i event.Instance) (bool, error) {
	_, err := n.lookUp(ctx, i)
	if errors.Is(err, ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

func (n *node) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	arrived := make(chan []byte, 1)
	var take dimse.StoreFunc = func(_ context.Context, object *dimse.Object) error {
		file, err := object.File()
		if err != nil || object.SOPInstanceUID != i.SOPInstanceUID { // some archives send the whole series
			return err
		}
		data, err := dicomio.ReadAll(file)
		if err == nil {
			select {
			case arrived <- data:
			default:
			}
		}
		return err
	}
	retrieve := n.get
	if n.cfg.Retrieve == config.ByMove {
		retrieve = n.move
	}
	err := retrieve(ctx, i, take)
	if len(arrived) > 0 {
		return <-arrived, nil
	}
	if _, refused := errors.AsType[*dimse.StatusError](err); err != nil && !refused {
		return nil, err
	}
	if _, err := n.lookUp(ctx, i); errors.Is(err, ErrAbsent) {
		return nil, err
	}
	return nil, fmt.Errorf("retrieving by C-%s: %w", strings.ToUpper(n.cfg.Retrieve), cmp.Or(err, errors.New("the archive lists the instance, but did not send it")))
}

// likelyClasses are proposed where the archive does not tell an instance's class: radiographs, captures, photographs and markings.
var likelyClasses = strings.Fields("1 1.1 1.2 7 7.2 7.3 7.4 77.1.1 77.1.4 88.22 88.33 88.34 11.1 11.2 66.4")

func (n *node) get(ctx context.Context, i event.Instance, take dimse.StoreFunc) error {
	if i.SOPClassUID == "" {
		m, err := n.lookUp(ctx, i)
		if err != nil {
			return err
		}
		i.SOPClassUID = m[tag.SOPClassUID]
	}
	proposals := []dimse.Proposal{{SOPClassUID: dimse.StudyRootGet}}
	if dicomio.ValidUID(i.SOPClassUID) {
		for _, syntax := range dicomio.TransferSyntaxes() { // a context each, so that the archive need not convert
			proposals = append(proposals, dimse.Proposal{SOPClassUID: i.SOPClassUID, TransferSyntaxes: []string{syntax}, Receive: true})
		}
	} else {
		for _, class := range likelyClasses {
			proposals = append(proposals, dimse.Proposal{SOPClassUID: "1.2.840.10008.5.1.4.1.1." + class, TransferSyntaxes: dicomio.TransferSyntaxes(), Receive: true})
		}
	}
	return n.once(ctx, func(a *dimse.Association) error {
		_, err := a.Get(ctx, dimse.Query{Level: dimse.Image, Keys: uniqueKeys(i)}, take)
		if errors.Is(err, dimse.ErrNotAccepted) {
			return fmt.Errorf(`the archive offers no C-GET; set retrieve = "move": %w`, err)
		}
		return err
	}, proposals...)
}

func (n *node) move(ctx context.Context, i event.Instance, take dimse.StoreFunc) error {
	if _, busy := n.awaited.LoadOrStore(i.SOPInstanceUID, take); busy {
		return errors.New("C-MOVE: the instance is already on its way")
	}
	defer n.awaited.Delete(i.SOPInstanceUID)
	return n.once(ctx, func(a *dimse.Association) error {
		_, err := a.Move(ctx, dimse.Query{Level: dimse.Image, Keys: uniqueKeys(i)}, n.cfg.CallingAE)
		return err
	}, dimse.Proposal{SOPClassUID: dimse.StudyRootMove})
}

// Moved also takes, and drops, what comes after its Fetch has given up. As a push, an old image would get a report.
func (n *node) Moved(object *dimse.Object) (bool, error) {
	ours := object.MoveOriginator == n.cfg.CallingAE
	if take, ok := n.awaited.Load(object.SOPInstanceUID); ok && (ours || object.Sender == n.cfg.AETitle) {
		return true, take.(dimse.StoreFunc)(context.Background(), object)
	}
	return ours && n.cfg.Retrieve == config.ByMove, nil
}

func (n *node) Store(ctx context.Context, file []byte) error {
	parsed, err := dicomio.Parse(file)
	if err != nil {
		return err
	}
	object := &dimse.Object{
		SOPClassUID: parsed.Text(tag.SOPClassUID), SOPInstanceUID: parsed.Text(tag.SOPInstanceUID),
		TransferSyntax: parsed.TransferSyntax, Data: bytes.NewReader(parsed.Body),
	}
	var proposals []dimse.Proposal
	for _, syntax := range slices.Compact([]string{object.TransferSyntax, dicomio.ImplicitLittleEndian}) {
		proposals = append(proposals, dimse.Proposal{SOPClassUID: object.SOPClassUID, TransferSyntaxes: []string{syntax}})
	}
	return n.once(ctx, func(a *dimse.Association) error { return a.Store(ctx, object) }, proposals...)
}
