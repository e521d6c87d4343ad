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
var public = []string{"metrics", "begin-oidc-login", "describe", "finish-oidc-login", "get-session", "health", "log-in", "log-out", "readiness"}

var roles = []string{"anyone", "reader", "annotator", "admin"}

// route is an operation of the OpenAPI description.
type route struct {
	*openapi3.Operation
	method, path string
	role         int // in roles
}

func (r route) changes() bool { return r.method != http.MethodGet && r.role > 1 }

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
			r := route{op, method, path, slices.Index(roles, fmt.Sprint(op.Extensions["x-role"]))}
			if (r.role < 1) != slices.Contains(public, op.OperationID) {
				t.Errorf("%s has the role %v", op.OperationID, op.Extensions["x-role"])
			}
			routes, described = append(routes, r), append(described, method+" "+pathParameter.ReplaceAllString(path, ":$1"))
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
	name, token               string
	role                      int
	scoped, cervigrams, names bool // a scoped one has the archive north
}

func (v visitor) sees(s specimen) bool {
	return v.role > 0 && (!v.scoped || s.archive == "north") && (v.cervigrams || !s.cervigram)
}

func (v visitor) mayCall(r route) bool {
	grant := r.Extensions["x-grant"]
	return v.role >= r.role && (!v.scoped || r.Extensions["x-installation"] != true) && (v.cervigrams || grant != "cervigrams") && (v.names || grant != "names")
}

// visitors returns, for each role, a caller who has everything, and those who lack just one thing.
func visitors(a *akintest.Akin) []visitor {
	all := []visitor{{name: "no-token"}, {name: "revoked", token: mint(a, "revoked", "--role", "admin", "--grant", "names,cervigrams")}}
	a.Run("token", "revoke", "revoked")
	for role := 1; role < len(roles); role++ {
		for _, bits := range []int{0b110, 0b111, 0b100, 0b010} {
			v := visitor{name: roles[role], role: role, scoped: bits&1 != 0, cervigrams: bits&2 != 0, names: bits&4 != 0}
			flags := []string{"--role", roles[role]}
			for n, flag := range []string{"--archive=north", "--grant=cervigrams", "--grant=names"} {
				if bits>>n&1 != 0 {
					flags, v.name = append(flags, flag), v.name+"."+flag[strings.Index(flag, "=")+1:]
				}
			}
			v.token = mint(a, v.name, flags...)
			all = append(all, v)
		}
	}
	return all
}

// walk calls routes, and judges every answer.
type walk struct {
	*hospital
	t *testing.T
	// from is another address for each request, so that the wrong credentials do not add up.
	from netip.Addr
	// shown is what the audit log must hold: caller, operation and UID.
	shown map[[3]string]bool
	// understood are the operations that got past the check of their parameters, and found the markers that were seen.
	understood, found map[string]bool
}

// call aims a route at a specimen, once with and once without the parameters that choose an archive.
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
		if value, known := s.parameters()[p.Value.Name]; known && p.Value.In == "query" {
			if chosen.Set(p.Value.Name, value); p.Value.Required {
				required.Set(p.Value.Name, value)
			}
		}
	}
	queries := slices.Compact([]string{chosen.Encode(), required.Encode()})
	if r.changes() { // or it might rightly change other specimens
		queries = queries[:1]
	}
	for _, body := range s.bodies(r) {
		for _, query := range queries {
			w.from = w.from.Next()
			request := r.method + " " + path + "?" + query
			w.judge(v, r, s, request, body, w.As(v.token, request, body.content, "Content-Type", body.media, "X-Forwarded-For", w.from.String(),
				"Expect", "100-continue")) // or a refusal could close the connection under the upload
		}
	}
}

func (w *walk) judge(v visitor, r route, aim specimen, request string, body payload, answer akintest.Answer) {
	fault := func(format string, args ...any) {
		w.t.Errorf("%s, as %s: %s\n%d %.300q", request, v.name, fmt.Sprintf(format, args...), answer.Status, answer.Body)
	}
	namesIt := strings.Contains(r.path, "{sop_instance_uid}") || (strings.Contains(r.path, "{archive}") && v.scoped && aim.archive != "north")
	switch {
	case answer.Status == http.StatusInternalServerError || answer.Status == http.StatusTooManyRequests:
		fault("the route was not tested")
	case r.role > 0 && v.role == 0 && answer.Status != http.StatusUnauthorized, v.role > 0 && !v.mayCall(r) && answer.Status != http.StatusForbidden:
		fault("not refused")
	case namesIt && !v.sees(aim) && answer.Status < 400:
		fault("an answer about what is out of scope")
	case v.mayCall(r) && answer.Status != http.StatusBadRequest && answer.Status != http.StatusUnsupportedMediaType:
		w.understood[r.OperationID] = true
	}
	told := func(marker string) bool {
		return bytes.Contains(fmt.Append(answer.Body, answer.Header), []byte(marker)) && !strings.Contains(request, marker) && !bytes.Contains(body.content, []byte(marker))
	}
	for _, s := range w.specimens {
		for _, marker := range slices.Concat(s.identifiers(), s.names()) {
			if !told(marker) {
				continue
			}
			w.found[marker] = true
			if !v.sees(s) || (slices.Contains(s.names(), marker) && (!v.names || r.OperationID == "read-audit-log")) {
				fault("it gives away %s", marker)
			}
		}
		if told(s.uid) && r.OperationID != "read-audit-log" {
			w.shown[[3]string{v.name, r.OperationID, s.uid}] = true
		}
	}
	// An image in the path is logged even if it is refused, and one in the body if it is used.
	used := answer.Status < 300 && v.sees(aim) && bytes.Contains(body.content, []byte(aim.uid)) &&
		(r.changes() || body.media != "application/dicom") && (aim.cervigram || r.Extensions["x-grant"] != "cervigrams")
	if used || (v.role > 0 && strings.Contains(r.path, "{sop_instance_uid}")) {
		w.shown[[3]string{v.name, r.OperationID, aim.uid}] = true
	}
	if told(brokenFile) && (!v.names || v.scoped) {
		fault("it gives away the name of a file")
	}
}

// state returns all that can be read of the specimens.
func (w *walk) state(routes []route) map[string]string {
	state := map[string]string{}
	for _, r := range routes {
		if r.method == http.MethodGet && strings.Count(r.path, "{") == 1 && strings.Contains(r.path, "{sop_instance_uid}") {
			for _, s := range w.specimens {
				state[r.OperationID+" "+s.patientID] = string(w.As(w.Token, "GET "+pathParameter.ReplaceAllString(r.path, s.uid), nil).Body)
			}
		}
	}
	return state
}

func TestNoRouteGivesOrChangesPatientDataWithoutTheRights(t *testing.T) {
	w := &walk{openHospital(t), t, netip.MustParseAddr("10.0.0.0"), map[[3]string]bool{}, map[string]bool{}, map[string]bool{}}
	routes, callers := describedRoutes(t, w.Akin), visitors(w.Akin)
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
		v.cervigrams = v.cervigrams || strings.HasPrefix(r.path, "/dicom-web/") // a colposcope may push what it may not read
		return r.changes() && v.mayCall(r) && v.sees(s)
	}
	erases := func(r route) bool { return r.method == http.MethodDelete || strings.Contains(r.OperationID, "forget") }

	before := w.state(routes)
	each(func(v visitor, r route, s specimen) bool { return !rightfulChange(v, r, s) })
	if diff := gocmp.Diff(before, w.state(routes)); diff != "" {
		t.Errorf("a look, or a change without the rights, changed something:\n%s", diff)
	}
	each(func(v visitor, r route, s specimen) bool { return rightfulChange(v, r, s) && !erases(r) })
	each(func(v visitor, r route, _ specimen) bool { return !r.changes() && v.role == 3 }) // what the changes left behind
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
		if r.role > 0 && !w.understood[r.OperationID] {
			w.t.Errorf("%s refused every request as malformed; add what it needs to specimen.bodies or specimen.parameters", r.OperationID)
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
			delete(w.shown, [3]string{e.Caller, e.Operation, image.SOPInstanceUID})
		}
	}
	missed := map[string]int{}
	for entry := range w.shown {
		missed[entry[1]]++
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
