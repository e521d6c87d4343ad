package histories

// This file has the steps of an operator, and the accidents.

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func (h *history) forget() bool {
	p, ok := pick(h.random, where(h.patients, func(p *patient) bool { return !p.forgotten }))
	if !ok {
		return false
	}
	request := akintest.JSON(h.t, api.ForgetRequest{PatientID: p.id, Issuer: "main", Confirm: true})
	answer := h.akin.Try("POST /forget", request)
	h.note("forget %s: %d", p.id, answer.Status)
	switch {
	case answer.Status == http.StatusOK:
		p.forgotten = true
		h.allowErasure()
	case answer.Status >= http.StatusInternalServerError:
		h.t.Fatalf("request failed: forget %s: %d %s", p.id, answer.Status, answer.Body)
	}
	return true
}

func (h *history) backUp() bool {
	h.note("back up")
	path := filepath.Join(h.t.TempDir(), fmt.Sprint(h.next(), ".tar"))
	h.akin.Run("backup", path)
	h.recordBackup(path)
	return true
}

// restore kills Akin, restores the last backup into a new folder, and deletes the old folder.
func (h *history) restore() bool {
	if h.backup == nil {
		return false
	}
	h.note("restore the last backup")
	old := h.akin
	old.kill()
	// Reports bind Akin only if it gets to read them before the archive changes again.
	settles := !h.oneIn(3)
	var reports []*report
	if settles {
		reports = h.pacs.reports()
	}
	h.recordRestore(reports)

	h.akin = install(h.t, h.gallery.modelPath, h.pacs.proxy.url)
	h.akin.Run("restore", h.backup.path)
	if err := os.RemoveAll(old.Data()); err != nil {
		h.t.Fatal(err)
	}
	// The backup can find later forgets only through the folder that it was taken from, so it is not used again.
	h.backup = nil
	h.akin.start()
	if settles {
		h.settleAndCheck()
	}
	return true
}

func (h *history) kill() bool {
	h.note("kill Akin, and start it again")
	h.akin.kill()
	h.akin.start()
	return true
}

// beginOutage cuts Akin off from the archive. Others can still change what the archive holds.
func (h *history) beginOutage() bool {
	begins := !h.pacs.proxy.down.Swap(true)
	if begins {
		h.note("an outage of the archive begins")
	}
	return begins
}

func (h *history) endOutage() bool {
	ends := h.pacs.proxy.down.Swap(false)
	if ends {
		h.note("the outage ends")
	}
	return ends
}
