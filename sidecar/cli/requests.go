package cli

import (
	"net/url"

	"example.com/akin/sidecar/api"
)

// This file has the steps of a request that several commands share.

// requestAndPrintCount calls a route that answers with how many things it has changed, and prints that under a name.
func requestAndPrintCount(c *client, out *printer, route string, query url.Values, name string) error {
	changed, err := request[api.Count](c, route, query, nil)
	if err != nil {
		return err
	}
	t := newNameValueTable()
	t.add(name, changed.Count)
	return out.printNameValues(t)
}

// nextPageSize returns how many items to ask for, once so many have been read. A limit of 0 stands for all.
func nextPageSize(limit, read int) int {
	if limit <= 0 {
		return maxPageSize
	}
	return min(maxPageSize, limit-read)
}
