package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/oidctest"
	"example.com/akin/sidecar/api"
)

func TestNamesakesKeepTheirOwnMarkings(t *testing.T) {
	p := oidctest.Start(t)
	a := serveWith(t, p)
	img, drawn := akintest.Cervigram(1)
	akintest.Call[api.Imported](a, "POST /import?kind=cervigram", akintest.Encode(t, img))
	// The path starts with a space, so that a method can be put before it.
	markings := below(" /instances/" + akintest.UID(img) + "/markings")
	body := akintest.JSON(t, drawn)
	mark := func(token, author string) (path string) {
		t.Helper()
		answer := want(t, "marking", a.As(token, "POST"+markings, body), 200)
		all := akintest.Decode[api.Record](t, answer.Body).Cervigram.Markings
		mine := slices.DeleteFunc(all, func(m api.Marking) bool { return !m.Own && !m.Editable })
		if len(mine) != 1 || mine[0].Author != author {
			t.Fatalf("%s owns or may edit %+v", author, mine)
		}
		return fmt.Sprint(markings, "/", mine[0].ID)
	}
	user := func(subject, name string) string {
		return p.Sign(claims{"sub": subject, "preferred_username": name, "groups": []string{"colposcopy"}})
	}
	token := func() string { return mint(a, "ada", "--role", "annotator", "--grant", "cervigrams") }

	first := mark(token(), "ada")
	renewed := strings.TrimSpace(a.Run("token", "renew", "ada"))
	a.Stop()
	a.Start()
	want(t, "a renewed token", a.As(renewed, "PUT"+first, body), 200)
	a.Run("token", "revoke", "ada")

	for n, namesake := range []string{token(), user("u-1", "ada"), user("u-2", "ada")} {
		want(t, "a namesake's edit", a.As(namesake, "PUT"+first, body), 403)
		want(t, "a namesake's deletion", a.As(namesake, "DELETE"+first, nil), 403)
		mark(namesake, fmt.Sprintf("ada (%d)", n+2))
	}
	mark(user("u-1", "ada"), "ada (3)")
	mark(user("u-3", "administrator"), "administrator (2)")
	if all := a.Record(akintest.UID(img)).Cervigram.Markings; len(all) != 5 {
		t.Errorf("five authors have left %d markings", len(all))
	}
}
