package dicomweb_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
)

func answering(status int, contentType, body string) (*dicomweb.Client, func()) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	return &dicomweb.Client{URL: server.URL, HTTP: server.Client()}, server.Close
}

func ExampleClient_Search() {
	client, stop := answering(200, "application/dicom+json", `[{"0020000D":{"vr":"UI","Value":["1.2.3"]}}]`)
	defer stop()
	studies, err := client.Search(context.Background(), "/studies", url.Values{"StudyDate": {"20240101-"}})
	fmt.Println(studies[0].Text(tag.StudyInstanceUID), err)
	// Output: 1.2.3 <nil>
}

func TestStoreDoesNotTakeEvery2xxForSuccess(t *testing.T) {
	var ds dicomio.Dataset
	ds.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.7")
	ds.Set(tag.SOPInstanceUID, "1.2")
	object, err := dicomio.Encode(ds)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		status int
		body   string
		stored bool
	}{
		{200, `{"00081199":{"vr":"SQ","Value":[{"00081155":{"Value":["1.2"]}}]},"00081198":{"vr":"SQ"}}`, true},
		{200, `{"00081199":{"vr":"SQ","Value":[{"00081155":{"Value":["1.3"]}}]}}`, false},
		{200, `{"00081199":{"vr":"SQ","Value":[{}]}}`, false},
		{200, `{}`, false},
		{200, ``, false},
		{202, `{"00081198":{"vr":"SQ","Value":[{}]}}`, false},
		{202, ``, false},
		{200, `<html>Please log in</html>`, false},
		{409, `{}`, false},
	} {
		client, stop := answering(c.status, "application/dicom+json", c.body)
		err := client.Store(t.Context(), object)
		if (err == nil) != c.stored {
			t.Errorf("%d %s: %v", c.status, c.body, err)
		}
		stop()
	}
}

func TestRetrieveNeverReturnsPartOfAnObject(t *testing.T) {
	const contentType = `multipart/related; type=application/dicom; boundary=b`
	const whole = "--b\r\nContent-Type: application/dicom\r\n\r\nobject\r\n--b--\r\n"
	for n := range len(whole) + 1 {
		client, stop := answering(200, contentType, whole[:n])
		got, err := client.Retrieve(t.Context(), "1", "2", "3")
		partial := err == nil && string(got) != "object"
		wronglyRefused := err != nil && n == len(whole)
		if partial || wronglyRefused {
			t.Errorf("cut at %d: got %q, %v", n, got, err)
		}
		stop()
	}
}

func TestAFailedConnectionDoesNotQuoteTheQuery(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	server := httptest.NewServer(http.HandlerFunc(hangUp))
	defer server.Close()
	client := &dicomweb.Client{URL: server.URL, HTTP: server.Client()}
	_, err := client.Search(t.Context(), "/studies", url.Values{"PatientID": {"MRN-7"}})
	if err == nil || strings.Contains(err.Error(), "MRN-7") || !strings.Contains(err.Error(), "/studies") {
		t.Errorf("got %v", err)
	}
}
