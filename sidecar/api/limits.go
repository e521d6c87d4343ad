package api

import (
	"net"
	"net/netip"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
)

const (
	// burstSeconds is how many seconds' requests a caller may make at once, as a page of thumbnails does.
	burstSeconds = 10
	// failureBurst is how many wrong credentials an address may send before it is held to one a second.
	failureBurst = 100
	// slowestUpload is in bytes a second.
	slowestUpload = 16 << 10
	// roomForUploads is how many of the largest uploads fit in memory at once.
	roomForUploads = 4
)

type limits struct {
	requests *access.Limit // by caller; nil for no limit
	failures *access.Limit // by address
	uploads  room
	decoding *semaphore.Weighted
}

func newLimits(cfg *config.HTTP) limits {
	l := limits{
		failures: access.NewLimit(1, failureBurst),
		uploads:  newRoom(roomForUploads * cfg.MaxUploadMB << 20),
		decoding: semaphore.NewWeighted(2 * int64(config.Cores)),
	}
	if n := cfg.RequestsPerSecond; n > 0 {
		l.requests = access.NewLimit(float64(n), burstSeconds*n)
	}
	return l
}

// allowRequest spares the administrator and the command line, who import and measure.
func (l limits) allowRequest(c access.Caller) bool {
	return l.requests == nil || c.Via == access.BuiltIn || l.requests.Spend(c.Via+"\x00"+c.Name)
}

// callerAddress believes X-Forwarded-For only as far as it was written by the proxies.
func callerAddress(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		trust = append(trust, echo.TrustIPRange(&net.IPNet{IP: proxy.Addr().AsSlice(), Mask: net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen())}))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

// network returns what one sender can choose addresses from: in IPv6, a whole /64.
func network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}
