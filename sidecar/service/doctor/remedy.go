package doctor

import (
	"cmp"
	"errors"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/store"
	"example.com/akin/sidecar/store/lock"
)

// remedyFor returns the advice for a failure of the check.
func (c check) remedyFor(err error) string {
	switch {
	case c.archiveKind != "":
		return archive.Remedy(c.archiveKind, err)
	case errors.Is(err, store.ErrNewerSchema):
		return "install the version of Akin that last opened the database, or a later one"
	case errors.Is(err, store.ErrCannotMigrate):
		return "let that user own the database, or grant it CREATE on the schema"
	case errors.Is(err, lock.ErrSharedConnection):
		return "change the pooler's settings, or let database.url name PostgreSQL itself"
	}
	return cmp.Or(archive.ConnectionRemedy(err), c.remedy)
}
