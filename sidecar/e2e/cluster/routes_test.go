package cluster

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/api"
)

func TestEachMatchingImageIsRoutedOnceWhenTheSendingNodeDies(t *testing.T) {
	const frontalChest, hand = 0, 2
	s := newSite(t, 1)
	pacs := testrig.StartOrthanc(t, nil)
	scp := storescp.Start(t)
	settings := fmt.Sprintf(`model = %q
		report_threshold = 0
		%s
		[[routes]]
		name = 'ai'
		shows = 'chest frontal'
		url = %q
		ae_title = 'AI'`, akintest.PhantomModel(t), orthancArchive(pacs.URL), scp.URL)
	first, second := s.install(settings), s.install(settings)
	awaitRouted := func(n *node, sent int) {
		testrig.Eventually(t, fmt.Sprint(sent, " routed images"), func() bool {
			return slices.ContainsFunc(n.Status().Destinations, func(d api.DestinationStatus) bool {
				return d.Name == "route/ai" && d.Sent >= sent && d.Pending == 0
			})
		})
	}
	var chests []string
	store := func(pairs int) {
		for range pairs {
			chest := akintest.Phantom(frontalChest, len(chests))
			chests = append(chests, akintest.UID(chest))
			pacs.Store(akintest.Encode(t, chest))
			pacs.Store(akintest.Encode(t, akintest.Phantom(hand, len(chests))))
		}
	}

	// The first node sends, since it is alone at first. Both nodes then tag.
	first.process = first.Spawn()
	first.awaitReady(t)
	first.Settle("main", 0)
	store(1)
	awaitRouted(first, 1)
	second.process = second.Spawn()
	second.awaitReady(t)
	store(4)
	awaitRouted(second, 5)

	scp.Stop(os.Kill)
	store(4)
	pushed := akintest.Phantom(frontalChest, 100)
	chests = append(chests, akintest.UID(pushed))
	if err := akintest.CStore(t, first.dicom, "CR1", pushed); err != nil {
		t.Fatal(err)
	}
	second.Record(akintest.UID(pushed))
	first.process.Stop(os.Kill)
	scp.Start()
	store(2)

	awaitRouted(second, len(chests))
	received := scp.Received()
	for _, uid := range chests {
		if len(received[uid]) != 1 {
			t.Errorf("storescp has %d copies of %s", len(received[uid]), uid)
		}
	}
	if len(received) != len(chests) {
		t.Errorf("storescp has %d images, and %d are chests", len(received), len(chests))
	}
}
