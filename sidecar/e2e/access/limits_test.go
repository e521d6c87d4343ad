package access

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/testrig/akintest"
)

// untilLimited repeats a request until it gets 429, and returns how many got the usual status before.
func untilLimited(t *testing.T, usual int, request func() akintest.Answer) int {
	t.Helper()
	for n := range 1000 {
		answer := request()
		if answer.Status != usual {
			if want(t, "over the limit", answer, 429).Header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
			return n
		}
	}
	t.Fatal("no limit")
	return 0
}

func TestOneBusyCallerSlowsNoOther(t *testing.T) {
	a := serve(t, "requests_per_second = 1")
	busy, calm := mint(a, "busy"), mint(a, "calm")
	if n := untilLimited(t, 200, func() akintest.Answer { return a.As(busy, below("GET /models"), nil) }); n < 10 {
		t.Errorf("limited after %d", n)
	}
	want(t, "another caller", a.As(calm, below("GET /models"), nil), 200)
	for range 30 {
		want(t, "the administrator", a.Try("GET /models", nil), 200)
	}
}

func TestGuessingIsSlowedWithoutLockingOthersOut(t *testing.T) {
	t.Setenv("AKIN_TOKEN", "short")
	a := serve(t, "trusted_proxies = ['127.0.0.1/32']")
	sound := mint(a, "viewer")
	forged := 0
	from := func(address, token string) akintest.Answer {
		// The header has an address that the caller forges, and then the true one that the proxy adds.
		forged++
		return a.As(token, below("GET /models"), nil, "X-Forwarded-For", fmt.Sprintf("10.0.0.%d, %s", forged%250, address))
	}
	untilLimited(t, 401, func() akintest.Answer { return from("192.0.2.1", "guess") })
	untilLimited(t, 200, func() akintest.Answer {
		// The limit may allow another attempt at any moment, so use that up first.
		from("192.0.2.1", "guess")
		return from("192.0.2.1", "short")
	})
	want(t, "a token beyond guessing", from("192.0.2.1", sound), 200)
	want(t, "another address", from("192.0.2.2", "short"), 200)
}

// searchHeaders returns the start of a search request with a body of a length, without the empty line that ends it.
func searchHeaders(token string, length int) string {
	const format = "POST /api/v1/search HTTP/1.1\r\nHost: akin\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n"
	return fmt.Sprintf(format, token, length)
}

func TestATricklingUploadIsEndedAndASteadyOneIsNot(t *testing.T) {
	a := serve(t, "upload_patience = '700ms'")
	file := akintest.Encode(t, akintest.Phantom(0, 1))
	upload := func(piece int) int {
		connection, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprint(connection, searchHeaders(a.Token, len(file))+"\r\n")
		go func() {
			for at := 0; at < len(file); at += piece {
				if _, err := connection.Write(file[at:min(at+piece, len(file))]); err != nil {
					return
				}
				time.Sleep(100 * time.Millisecond)
			}
		}()
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	trickle := upload(1)
	steady := upload(len(file) / 12)
	if trickle != 408 || steady != 200 {
		t.Errorf("a trickle got %d, and a steady upload %d", trickle, steady)
	}
}

func TestStalledUploadsKeepNobodyWaiting(t *testing.T) {
	a := serve(t, "upload_patience = '1h'")
	for range 4 * runtime.GOMAXPROCS(0) {
		connection, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		fmt.Fprint(connection, searchHeaders(a.Token, 200<<20)+"Expect: 100-continue\r\n\r\n")
		// The deadline serves only to end a test that hangs.
		_ = connection.SetReadDeadline(time.Now().Add(time.Minute))
		line, err := bufio.NewReader(connection).ReadString('\n')
		if !strings.Contains(line, "100 Continue") {
			t.Fatalf("Akin does not begin to read an upload: %q, %v", line, err)
		}
		fmt.Fprint(connection, "the first bytes, and no more")
	}
	want(t, "a whole upload", a.Try("POST /search", akintest.Encode(t, akintest.Phantom(0, 1))), 200)
}
