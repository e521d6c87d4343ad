package api

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cohorts"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
)

const (
	exportOperation = "export-cohort"
	// maxExports is how many exports may run at once in a process, since each holds some memory.
	maxExports = 4
	// exportPatience is how long a caller may take none of an export before it is broken off.
	exportPatience = 5 * time.Minute
	// exportBufferSize is how much of an export is sent at a time.
	exportBufferSize = 64 << 10
)

// BurnedInNotice is what the holder of exported working copies must know.
const BurnedInNotice = "Text that is burned into the pixels, such as a name or a date, stays in the working copies. " +
	"Look through them before they leave your care."

func (s *server) cohortRoutes() {
	handleRaw(s, (*call).exportCohort, operation{
		id:       exportOperation,
		route:    "GET " + Prefix + "/export",
		summary:  "Stream a list of any length under pseudonyms, with the working copies if asked",
		role:     access.Reader,
		produces: []string{mediaCSV, mediaJSONLines, mediaTar},
	})
}

type cohortInput struct {
	Filters
	CervigramFilters
	Archive       []string `query:"archive"`
	Kind          anyKind  `query:"kind"`
	Queue         string   `query:"queue" enum:"unsure,header_disagrees"`
	Format        string   `query:"format" enum:"csv,jsonl" default:"csv" doc:"The format of the table"`
	OnePerPatient bool     `query:"one_per_patient" doc:"Only one image of each patient, from the latest study that passes"`
	Images        bool     `query:"images" doc:"Send a tar file with the working copies and the table. Text burned into the pixels stays."`
	Markings      bool     `query:"markings" doc:"As images, and also each cervigram's newest confirmed marking: as JSON, as a mask and in coco.json"`
	Identified    bool     `query:"identified" doc:"Give real IDs, UIDs, dates and names. Needs the grant names."`
	WithFindings  []string `query:"with_findings" maxItems:"100" doc:"The names of the findings to write. Free text is written only with real identifiers."`
}

// export is a cohort on its way to a caller.
type export struct {
	*call
	in     *cohortInput
	cohort cohorts.Cohort
	// findings has the names of those to write.
	findings []string
	// logged counts the images that the audit log has been told of.
	logged int
}

func (c *call) exportCohort(ctx context.Context, in *cohortInput) (*huma.StreamResponse, error) {
	if in.Identified && !c.Has(access.Names) {
		return nil, missingGrant(access.Names)
	}
	filter, err := c.parseFilter(in.Filters, in.Archive, in.Kind)
	if err != nil {
		return nil, err
	}
	filter, err = c.withCervigramFilters(ctx, filter, in.CervigramFilters)
	if err != nil {
		return nil, err
	}
	in.Images = in.Images || in.Markings
	if c.incomplete {
		const detail = "the cohort could lack images, since some that an earlier version stored are not yet prepared " +
			"for this filter; `akin status` shows how many"
		return nil, problemf(http.StatusConflict, detail)
	}
	selection := record.Selection{Filter: filter}
	if in.Queue != "" {
		selection = c.Radiographs.InReview(selection, outbox.Hold(in.Queue))
	}
	e := &export{call: c, in: in, cohort: cohorts.Cohort{Selection: selection, OnePerPatient: in.OnePerPatient}}
	e.findings, err = parseFindingNames(in.WithFindings)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: e.answer}, nil
}

// answer sends the export. If it fails once something has been sent, the connection is broken off, so that the caller
// gets an error and not a short answer.
func (e *export) answer(request huma.Context) {
	ctx := request.Context()
	response := e.web.Response()
	e.alwaysAudit = true
	err := e.send(ctx)
	if err == nil {
		e.auditEntry.Target = e.auditTarget(fmt.Sprintf("complete with %d images", e.logged))
		return
	}

	e.auditEntry.Target = e.auditTarget(fmt.Sprintf("broken off after at most %d images", e.logged))
	problem := e.problem(ctx, exportOperation, err)
	if !response.Committed {
		response.Header().Del("Content-Disposition")
		_ = huma.WriteErr(e.api, request, problem.Status, problem.Detail)
		return
	}
	// The audit log takes the status from here.
	response.Status = problem.Status
	panic(http.ErrAbortHandler)
}

func (e *export) send(ctx context.Context) error {
	if !e.limits.exports.TryAcquire(1) {
		return e.tooManyRequests(fmt.Sprintf("%d exports are running already", maxExports))
	}
	defer e.limits.exports.Release(1)

	response := e.web.Response()
	connection := http.NewResponseController(response)
	// The connection may serve further requests, which must not inherit the deadline.
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	body := bufio.NewWriterSize(deadlineWriter{response: response, connection: connection}, exportBufferSize)

	write := e.writeTable
	mediaType := tableMediaTypes[e.in.Format]
	extension := e.in.Format
	if e.in.Images {
		write = e.writeTar
		mediaType = mediaTar
		extension = "tar"
	}
	response.Header().Set("Content-Type", mediaType)
	response.Header().Set("Content-Disposition", `attachment; filename="cohort.`+extension+`"`)
	if err := write(ctx, body); err != nil {
		return err
	}
	if err := body.Flush(); err != nil {
		return err
	}
	if !response.Committed {
		// An empty cohort has no JSON lines.
		response.WriteHeader(http.StatusOK)
	}
	return nil
}

func (e *export) writeTable(ctx context.Context, w io.Writer) error {
	table := e.newTable(w)
	err := e.eachRow(ctx, func(_ *record.Instance, row *CohortRow) error { return table.add(row) })
	if err != nil {
		return err
	}
	return table.end()
}

// eachRow calls visit for every image of the cohort, once the audit log has it. If visit finds that the image has just
// been removed, it returns [record.ErrNotFound], and the export goes on.
func (e *export) eachRow(ctx context.Context, visit func(*record.Instance, *CohortRow) error) error {
	visitImage := func(i *record.Instance) error {
		member, err := e.Cohorts.Describe(ctx, i)
		if err != nil {
			return err
		}
		member.AddFindings(i, e.findings)
		if !e.in.Identified {
			e.Cohorts.Pseudonymise(&member, i)
		}
		return visit(i, e.presentMember(member))
	}
	return e.Cohorts.Pages(ctx, e.cohort, func(page []*record.Instance) error {
		if err := e.auditPage(ctx, page); err != nil {
			return err
		}
		for _, i := range page {
			err := visitImage(i)
			if err != nil && !errors.Is(err, record.ErrNotFound) {
				return err
			}
		}
		return nil
	})
}

// auditPage writes an entry with the status 206 for some images, before they are sent. The request's own entry has no
// images, since all those of a long export would not fit in memory.
func (e *export) auditPage(ctx context.Context, page []*record.Instance) error {
	if len(page) == 0 {
		return nil
	}
	e.auditEntry.Target = e.auditTarget(fmt.Sprintf("images %d to %d", e.logged+1, e.logged+len(page)))
	e.fillAuditEntry(ctx, operation{id: exportOperation})
	entry := e.auditEntry
	entry.Status = http.StatusPartialContent
	for _, i := range page {
		entry.Images = append(entry.Images, i.AuditImage())
	}
	if err := e.Audit.Write(&entry); err != nil {
		return fmt.Errorf("writing the audit log: %w", err)
	}
	e.logged += len(page)
	return nil
}

// auditTarget says what sort of export this is, and how far it has come. The filter is left out, as it may hold a name.
func (e *export) auditTarget(progress string) string {
	contents := "pseudonyms"
	if e.in.Identified {
		contents = "real identifiers"
	}
	if e.in.Images {
		contents += " and working copies"
	}
	if e.in.Markings {
		contents += " with markings"
	}
	return contents + ": " + progress
}

// deadlineWriter fails once a caller has taken nothing for [exportPatience].
type deadlineWriter struct {
	response   io.Writer
	connection *http.ResponseController
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	// A call from within the process has no connection, and needs no deadline.
	_ = w.connection.SetWriteDeadline(time.Now().Add(exportPatience))
	return w.response.Write(data)
}
