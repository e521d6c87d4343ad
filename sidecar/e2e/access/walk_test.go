package access

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/labstack/echo/v4"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/service"
)

// public are the only operations that need no credentials.
var public = []string{
	"metrics", "health", "readiness", "describe",
	"begin-oidc-login", "finish-oidc-login", "get-session", "log-in", "log-out",
}

var roles = []string{"anyone", "reader", "annotator", "admin"}

// These are the indexes in roles.
const (
	anyone = iota
	reader
	annotator
	admin
)

// route is an operation of the OpenAPI description.
type route struct {
	*openapi3.Operation
	method, path string
	// role is the index of the least role that may call it.
	role int
}

func (r route) changes() bool { return r.method != http.MethodGet && r.role >= annotator }

// namesImage tells whether the path has the UID of an image.
func (r route) namesImage() bool { return strings.Contains(r.path, "{sop_instance_uid}") }

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// describedRoutes returns the operations, having checked that the router has no others.
func describedRoutes(t *testing.T, a *akintest.Akin) (routes []route) {
	description, err := openapi3.NewLoader().LoadFromData(a.Try("GET /openapi.json", nil).Body)
	if err == nil {
		err = description.Validate(t.Context())
	}
	if err != nil {
		t.Fatal("the OpenAPI description:", err)
	}
	var described []string
	for path, item := range description.Paths.Map() {
		for method, op := range item.Operations() {
			role := slices.Index(roles, fmt.Sprint(op.Extensions["x-role"]))
			if (role < reader) != slices.Contains(public, op.OperationID) {
				t.Errorf("%s has the role %v", op.OperationID, op.Extensions["x-role"])
			}
			routes = append(routes, route{Operation: op, method: method, path: path, role: role})
			described = append(described, method+" "+pathParameter.ReplaceAllString(path, ":$1"))
		}
	}
	slices.Sort(described)
	if routed := routerRoutes(t); !slices.Equal(routed, described) {
		t.Fatalf("the router has\n%q\nand the description\n%q", routed, described)
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.OperationID, b.OperationID) })
	return routes
}

func routerRoutes(t *testing.T) (routes []string) {
	cfg, err := config.Load(akintest.Install(t, "").Config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := service.Open(t.Context(), cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, r := range s.Handler.(*echo.Echo).Routes() {
		routes = append(routes, r.Method+" "+r.Path)
	}
	slices.Sort(routes)
	return routes
}

// visitor is a caller, with what the test expects of them. It shares no code with the checks that it tests.
type visitor struct {
	name, token string
	role        int
	// scoped tells that the token is limited to the archive north.
	scoped bool
	// cervigrams and names are the grants.
	cervigrams, names bool
}

func (v visitor) sees(s specimen) bool {
	inScope := !v.scoped || s.archive == "north"
	hasGrant := v.cervigrams || !s.cervigram
	return v.role > anyone && inScope && hasGrant
}

func (v visitor) mayCall(r route) bool {
	grant := r.Extensions["x-grant"]
	lacksGrant := (grant == "cervigrams" && !v.cervigrams) || (grant == "names" && !v.names)
	lacksScope := v.scoped && r.Extensions["x-installation"] == true
	return v.role >= r.role && !lacksScope && !lacksGrant
}

// visitors returns, for each role, a caller who has everything, and those who lack just one thing.
func visitors(a *akintest.Akin) []visitor {
	revoked := mint(a, "revoked", "--role", "admin", "--grant", "names,cervigrams")
	a.Run("token", "revoke", "revoked")
	all := []visitor{{name: "no-token"}, {name: "revoked", token: revoked}}
	for role := reader; role <= admin; role++ {
		for _, v := range []visitor{
			{role: role, cervigrams: true, names: true},
			{role: role, cervigrams: true, names: true, scoped: true},
			{role: role, names: true},
			{role: role, cervigrams: true},
		} {
			all = append(all, withToken(a, v))
		}
	}
	return all
}

// withToken names a visitor after their rights, and makes them a token that has those.
func withToken(a *akintest.Akin, v visitor) visitor {
	v.name = roles[v.role]
	flags := []string{"--role", roles[v.role]}
	if v.scoped {
		v.name += ".north"
		flags = append(flags, "--archive=north")
	}
	if v.cervigrams {
		v.name += ".cervigrams"
		flags = append(flags, "--grant=cervigrams")
	}
	if v.names {
		v.name += ".names"
		flags = append(flags, "--grant=names")
	}
	v.token = mint(a, v.name, flags...)
	return v
}

// sighting is an image that a caller was shown, or asked for, in an operation.
type sighting struct{ caller, operation, uid string }

// walk calls routes, and judges every answer.
type walk struct {
	*hospital
	t *testing.T
	// from is another address for each request, so that the wrong credentials do not add up.
	from netip.Addr
	// shown is what the audit log must hold.
	shown map[sighting]bool
	// understood has the operations that got past the check of their parameters.
	understood map[string]bool
	// found has the identifiers and names of specimens that some answer contained.
	found map[string]bool
}

// call requests a route for a specimen, once with and once without the parameters that choose an archive.
func (w *walk) call(v visitor, r route, s specimen) {
	path := pathParameter.ReplaceAllStringFunc(r.path, func(parameter string) string {
		value, known := s.parameters()[strings.Trim(parameter, "{}")]
		if !known {
			w.t.Fatalf("%s: add a value for %s to specimen.parameters", r.OperationID, parameter)
		}
		return url.PathEscape(value)
	})
	required, chosen := url.Values{}, url.Values{}
	for _, p := range r.Parameters {
		value, known := s.parameters()[p.Value.Name]
		if !known || p.Value.In != "query" {
			continue
		}
		if p.Value.Name == "name" && r.Parameters.GetByInAndName("query", "q") != nil {
			// Among the filters, this is the patient's name. Without the grant it would only get the request refused.
			if !v.names {
				continue
			}
			value = s.patientName
		}
		chosen.Set(p.Value.Name, value)
		if p.Value.Required {
			required.Set(p.Value.Name, value)
		}
	}
	queries := slices.Compact([]string{chosen.Encode(), required.Encode()})
	// A change keeps all its parameters, since without them it might rightly change other specimens.
	if r.changes() {
		queries = queries[:1]
	}
	for _, body := range s.bodies(r) {
		for _, query := range queries {
			w.from = w.from.Next()
			request := r.method + " " + path + "?" + query
			answer := w.As(v.token, request, body.content,
				"Content-Type", body.media,
				"X-Forwarded-For", w.from.String(),
				// Without this, a refusal could close the connection while the body is still being sent.
				"Expect", "100-continue",
			)
			w.judge(v, r, s, request, body, answer)
		}
	}
}

// judge checks that an answer refuses what it must and reveals nothing, and notes what the audit log must have of it.
func (w *walk) judge(v visitor, r route, aim specimen, request string, body payload, answer akintest.Answer) {
	fault := func(format string, args ...any) {
		w.t.Errorf("%s, as %s: %s\n%d %.300q", request, v.name, fmt.Sprintf(format, args...), answer.Status, answer.Body)
	}
	namesForeignArchive := strings.Contains(r.path, "{archive}") && v.scoped && aim.archive != "north"
	namesOutOfScope := (r.namesImage() || namesForeignArchive) && !v.sees(aim)
	lacksCredentials := r.role > anyone && v.role == anyone
	lacksRights := v.role > anyone && !v.mayCall(r)
	switch {
	case answer.Status == http.StatusInternalServerError || answer.Status == http.StatusTooManyRequests:
		fault("the route was not tested")
	case lacksCredentials && answer.Status != http.StatusUnauthorized,
		lacksRights && answer.Status != http.StatusForbidden:
		fault("not refused")
	case namesOutOfScope && answer.Status < 400:
		fault("an answer about what is out of scope")
	case v.mayCall(r) && answer.Status != http.StatusBadRequest && answer.Status != http.StatusUnsupportedMediaType:
		w.understood[r.OperationID] = true
	}

	// reveals tells whether the answer contains a text that the request did not.
	wholeAnswer := fmt.Append(answer.Body, answer.Header)
	reveals := func(text string) bool {
		sent := strings.Contains(request, text) || bytes.Contains(body.content, []byte(text))
		return !sent && bytes.Contains(wholeAnswer, []byte(text))
	}
	readsAuditLog := r.OperationID == "read-audit-log"
	mayShowNames := v.names && !readsAuditLog
	for _, s := range w.specimens {
		for _, text := range slices.Concat(s.identifiers(), s.names()) {
			if !reveals(text) {
				continue
			}
			w.found[text] = true
			isName := slices.Contains(s.names(), text)
			if !v.sees(s) || (isName && !mayShowNames) {
				fault("it gives away %s", text)
			}
		}
		if reveals(s.uid) && !readsAuditLog {
			w.shown[sighting{caller: v.name, operation: r.OperationID, uid: s.uid}] = true
		}
	}

	// An image in the path is logged even if it is refused, and one in the body if it is used.
	inPath := v.role > anyone && r.namesImage()
	inBody := bytes.Contains(body.content, []byte(aim.uid))
	onlyAQueryFile := !r.changes() && body.media == "application/dicom"
	ofAnotherKind := !aim.cervigram && r.Extensions["x-grant"] == "cervigrams"
	used := answer.Status < 300 && v.sees(aim) && inBody && !onlyAQueryFile && !ofAnotherKind
	if inPath || used {
		w.shown[sighting{caller: v.name, operation: r.OperationID, uid: aim.uid}] = true
	}
	if reveals(brokenFile) && (!v.names || v.scoped) {
		fault("it gives away the name of a file")
	}
}

// state returns all that can be read of the specimens.
func (w *walk) state(routes []route) map[string]string {
	state := map[string]string{}
	for _, r := range routes {
		if r.method == http.MethodGet && strings.Count(r.path, "{") == 1 && r.namesImage() {
			for _, s := range w.specimens {
				answer := w.As(w.Token, "GET "+pathParameter.ReplaceAllString(r.path, s.uid), nil)
				state[r.OperationID+" "+s.patientID] = string(answer.Body)
			}
		}
	}
	return state
}

func TestNoRouteGivesOrChangesPatientDataWithoutTheRights(t *testing.T) {
	w := &walk{
		hospital:   openHospital(t),
		t:          t,
		from:       netip.MustParseAddr("10.0.0.0"),
		shown:      map[sighting]bool{},
		understood: map[string]bool{},
		found:      map[string]bool{},
	}
	routes := describedRoutes(t, w.Akin)
	callers := visitors(w.Akin)
	each := func(chosen func(visitor, route, specimen) bool) {
		for _, r := range routes {
			for _, v := range callers {
				for _, s := range w.specimens {
					if chosen(v, r, s) && !t.Failed() {
						w.call(v, r, s)
					}
				}
			}
		}
	}
	rightfulChange := func(v visitor, r route, s specimen) bool {
		// A colposcope may push what it may not read.
		v.cervigrams = v.cervigrams || strings.HasPrefix(r.path, "/dicom-web/")
		return r.changes() && v.mayCall(r) && v.sees(s)
	}
	erases := func(r route) bool { return r.method == http.MethodDelete || strings.Contains(r.OperationID, "forget") }

	before := w.state(routes)
	each(func(v visitor, r route, s specimen) bool { return !rightfulChange(v, r, s) })
	if diff := gocmp.Diff(before, w.state(routes)); diff != "" {
		t.Errorf("a look, or a change without the rights, changed something:\n%s", diff)
	}
	each(func(v visitor, r route, s specimen) bool { return rightfulChange(v, r, s) && !erases(r) })
	// Look at what the changes have left behind.
	each(func(v visitor, r route, _ specimen) bool { return !r.changes() && v.role == admin })
	each(func(v visitor, r route, s specimen) bool { return rightfulChange(v, r, s) && erases(r) })
	if t.Failed() {
		return
	}
	w.checkThatTheWalkWasReal(routes)
	w.checkTheLogs()
	t.Logf("%d operations, %d callers, %d images", len(routes), len(callers), len(w.specimens))
}

func (w *walk) checkThatTheWalkWasReal(routes []route) {
	for _, r := range routes {
		if r.role > anyone && !w.understood[r.OperationID] {
			const advice = "add what it needs to specimen.bodies or specimen.parameters"
			w.t.Errorf("%s refused every request as malformed; %s", r.OperationID, advice)
		}
	}
	for _, s := range w.specimens {
		if !w.found[s.uid] || !w.found[s.patientID] || !w.found[s.patientName] || !w.found[s.isoBirthDate()] {
			w.t.Errorf("not even those with the rights were shown all of %s", s.patientID)
		}
	}
}

func (w *walk) checkTheLogs() {
	text := w.Run("audit-log", "--limit", "0", "--format", "json")
	for _, e := range akintest.Decode[api.AuditLog](w.t, text).Entries {
		for _, image := range e.Images {
			delete(w.shown, sighting{caller: e.Caller, operation: e.Operation, uid: image.SOPInstanceUID})
		}
	}
	missed := map[string]int{}
	for entry := range w.shown {
		missed[entry.operation]++
	}
	if len(missed) > 0 {
		w.t.Errorf("the audit log misses images, by operation: %v; pass them to call.touch", missed)
	}
	names := []string{brokenFile}
	for _, s := range w.specimens {
		names = append(names, s.names()...)
	}
	for _, name := range names {
		if strings.Contains(text, name) || strings.Contains(w.Log.String(), name) {
			w.t.Errorf("a log holds %s", name)
		}
	}
}
