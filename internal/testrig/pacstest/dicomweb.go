package pacstest

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
)

const mediaDICOM = "application/dicom"

func (a *Archive) routes() http.Handler {
	service := http.NewServeMux()
	service.HandleFunc("GET /studies", a.qido(dimse.Study))
	service.HandleFunc("GET /studies/{study}/series", a.qido(dimse.Series))
	service.HandleFunc("GET /studies/{study}/series/{series}/instances", a.qido(dimse.Image))
	if !a.dialect.hierarchicalOnly {
		service.HandleFunc("GET /studies/{study}/instances", a.qido(dimse.Image))
	}
	service.HandleFunc("GET /studies/{study}/series/{series}/instances/{instance}", a.wado)
	service.HandleFunc("POST /studies", a.stow)

	all := http.NewServeMux()
	all.Handle(a.dialect.root+"/", http.StripPrefix(a.dialect.root, a.admit(service)))
	all.HandleFunc("POST "+tokenPath, a.logins.serveToken)
	a.addGatewayRoutes(all)
	return all
}

// admit turns away the requests that have no valid token, or that come while the archive is busy.
func (a *Archive) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.logins.accepts(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if wait := a.remainsBusy(); wait > 0 {
			w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(wait.Seconds())))
			w.WriteHeader(a.dialect.busyStatus)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// remainsBusy returns how long a request that comes now would have to wait.
func (a *Archive) remainsBusy() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.busyFor > 0 {
		a.busyUntil = time.Now().Add(a.busyFor)
		a.busyFor = 0
	}
	wait := time.Until(a.busyUntil)
	if wait > 0 {
		a.requestsWhileBusy++
	}
	return wait
}

func (a *Archive) qido(level dimse.Level) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q, offset, limit, err := a.dialect.parseSearch(level, r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		matches, allowed := a.search(q, offset, limit)
		if !allowed {
			http.Error(w, "Request entity too large", http.StatusRequestEntityTooLarge)
			return
		}
		if len(matches) == 0 {
			writeJSON(w, a.dialect.noMatchStatus, []any{})
			return
		}
		writeJSON(w, http.StatusOK, inJSONModel(matches))
	}
}

// parseSearch reads a QIDO-RS request, and refuses what the dialect does not offer.
func (d Dialect) parseSearch(level dimse.Level, r *http.Request) (q query, offset, limit int, err error) {
	q = query{level: level, matching: map[tag.Tag]string{}}
	limit = d.defaultLimit
	for name, values := range r.URL.Query() {
		switch name {
		case "offset":
			offset, err = strconv.Atoi(values[0])
		case "limit":
			limit, err = strconv.Atoi(values[0])
			if d.maxLimit > 0 && limit > d.maxLimit {
				err = fmt.Errorf("the limit is above %d", d.maxLimit)
			}
		case "includefield":
			q.returned, err = parseTags(strings.Split(strings.Join(values, ","), ","))
		default:
			var key tag.Tag
			key, err = parseTag(name)
			if d.matchingKeys != nil && !slices.Contains(d.matchingKeys[level], key) {
				err = fmt.Errorf("%s is no matching key at this level", name)
			}
			q.matching[key] = values[0]
		}
		if err != nil {
			return query{}, 0, 0, err
		}
	}
	for key, name := range map[tag.Tag]string{tag.StudyInstanceUID: "study", tag.SeriesInstanceUID: "series"} {
		if uid := r.PathValue(name); uid != "" {
			q.matching[key] = uid
		}
	}
	return q, offset, limit, nil
}

func parseTag(name string) (tag.Tag, error) {
	var key tag.Tag
	_, err := fmt.Sscanf(name, "%04X%04X", &key.Group, &key.Element)
	return key, err
}

func parseTags(names []string) ([]tag.Tag, error) {
	var keys []tag.Tag
	for _, name := range names {
		key, err := parseTag(name)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// inJSONModel returns matches as PS3.18 annex F has them.
func inJSONModel(matches []match) []dicomweb.Attributes {
	results := []dicomweb.Attributes{}
	for _, found := range matches {
		result := dicomweb.Attributes{}
		for key, texts := range found {
			vr := tag.MustFind(key).VRs[0]
			var values []any
			for _, text := range texts {
				switch vr {
				case "IS":
					values = append(values, json.Number(text))
				case "PN":
					values = append(values, map[string]string{"Alphabetic": text})
				default:
					values = append(values, text)
				}
			}
			result.Set(key, vr, values...)
		}
		results = append(results, result)
	}
	return results
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/dicom+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func (a *Archive) wado(w http.ResponseWriter, r *http.Request) {
	file := a.file(r.PathValue("instance"))
	asksForSinglePart := strings.HasPrefix(r.Header.Get("Accept"), mediaDICOM)
	switch {
	case asksForSinglePart != a.dialect.singlePart:
		w.WriteHeader(http.StatusNotAcceptable)
	case file == nil:
		w.WriteHeader(http.StatusNotFound)
	case a.dialect.singlePart:
		w.Header().Set("Content-Type", mediaDICOM)
		_, _ = w.Write(file)
	default:
		parts := multipart.NewWriter(w)
		w.Header().Set("Content-Type", `multipart/related; type="`+mediaDICOM+`"; boundary=`+parts.Boundary())
		if part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {mediaDICOM}}); err == nil {
			_, _ = part.Write(file)
		}
		_ = parts.Close()
	}
}

// stow takes the first part of a request, as Akin sends no more than one.
func (a *Archive) stow(w http.ResponseWriter, r *http.Request) {
	file, err := readFirstPart(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	uid, status := a.store(file)
	a.mu.Lock()
	lose := a.loseAnswer
	a.loseAnswer = false
	a.mu.Unlock()
	if lose {
		panic(http.ErrAbortHandler)
	}

	item := dicomweb.Attributes{}
	item.Set(tag.ReferencedSOPInstanceUID, "UI", uid)
	receipt := dicomweb.Attributes{}
	if status == dimse.Success {
		receipt.Set(tag.ReferencedSOPSequence, "SQ", item)
		writeJSON(w, http.StatusOK, receipt)
		return
	}
	item.Set(tag.FailureReason, "US", status)
	receipt.Set(tag.FailedSOPSequence, "SQ", item)
	writeJSON(w, http.StatusConflict, receipt)
}

func readFirstPart(r *http.Request) ([]byte, error) {
	parts, _, err := dicomweb.Parts(r.Header.Get("Content-Type"), r.Body)
	if err != nil {
		return nil, err
	}
	part, err := parts.NextRawPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(part)
}
