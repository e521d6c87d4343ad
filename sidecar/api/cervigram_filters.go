package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// CervigramFilters has the parameters that narrow a search, a list or an export by a cervigram's own findings.
type CervigramFilters struct {
	Histology []string `query:"histology" doc:"Only cases with one of these results, as in CIN2,CIN3, HSIL, <CIN2 or CIN2+. In an address, a plus sign is %2B."`
	HPV       []string `query:"hpv" doc:"negative, positive, high-risk, low-risk, or genotypes"`
	Swede     string   `query:"swede" doc:"A Swede score, a range or a bound, as in 7, 5-10 or >5"`
}

func (in CervigramFilters) parseFindings() (findings.Filter, error) {
	filter, err := findings.ParseFilter(strings.Join(in.Histology, ","), strings.Join(in.HPV, ","), in.Swede)
	if err != nil {
		return filter, problemf(http.StatusBadRequest, "%v", err)
	}
	return filter, nil
}

// withCervigramFilters narrows the filter of a list or an export. Any of the parameters leaves out the other kinds.
func (c *call) withCervigramFilters(
	ctx context.Context, filter record.Filter, in CervigramFilters,
) (record.Filter, error) {
	if reflect.ValueOf(in).IsZero() {
		return filter, nil
	}
	wanted, err := in.parseFindings()
	if err != nil {
		return filter, err
	}
	if err := c.authorizeKind(record.Cervigram); err != nil {
		return filter, err
	}
	return c.Cervigrams.WithFindings(ctx, filter, wanted)
}
