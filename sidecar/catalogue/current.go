package catalogue

import (
	"context"
	"slices"

	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

const errModelChanged = Conflict("this node has yet to load the cluster's active model; try again, and see its log if this lasts")

// checkModel fails a transaction that would save or report a tag while another node has chosen
// another model, removed it or changed its approval, and this one has yet to follow.
func (c *Catalogue) checkModel(ctx context.Context, tx *store.Tx, i *store.Instance) error {
	if !c.Config.Clustered() || c.Config.Model != "" || i.Kind != intake.Radiograph || i.Correction != nil {
		return nil
	}
	models, err := tx.Models(ctx)
	if err != nil {
		return err
	}
	here, n := c.Model(), slices.IndexFunc(models, func(m *store.Model) bool { return m.Active })
	if n < 0 && here == nil {
		return nil
	}
	if n < 0 || here == nil || here.Name != models[n].Name() || here.Approved != models[n].Approved || i.Model() != here.Name {
		return errModelChanged
	}
	return nil
}
