package catalogue

import (
	"context"

	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

const errModelChanged = Conflict("this node has yet to load the cluster's active model; try again, and see its log if this lasts")

// checkModel fails a transaction that would save or report a tag while another node has chosen
// another model, or changed its approval, and this one has yet to follow.
func (c *Catalogue) checkModel(ctx context.Context, tx *store.Tx, i *store.Instance) error {
	if !c.Config.Clustered() || c.Config.Model != "" || i.Kind != intake.Radiograph || i.Correction != nil {
		return nil
	}
	models, err := tx.Models(ctx)
	here := c.Model()
	for _, m := range models {
		if m.Active && (here == nil || here.Name != m.Name() || here.Approved != m.Approved || i.Model() != m.Name()) {
			return errModelChanged
		}
	}
	return err
}
