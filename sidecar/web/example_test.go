package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"example.com/akin/sidecar/web"
)

func ExampleServe() {
	handler := web.Serve("frame-ancestors 'none'")(http.NotFoundHandler())
	for _, path := range []string{"/", "/page/main.js", "/page/", "/page/../web.go", "/api/v1/status"} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		fmt.Println(path, answer.Code, answer.Header().Get("Content-Type"))
	}
	// Output:
	// / 200 text/html; charset=utf-8
	// /page/main.js 200 text/javascript; charset=utf-8
	// /page/ 404 text/plain; charset=utf-8
	// /page/../web.go 404 text/plain; charset=utf-8
	// /api/v1/status 404 text/plain; charset=utf-8
}
