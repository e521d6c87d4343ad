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
	// wrongCredentialsBurst is how many wrong credentials an address may send before it is limited to one a second.
	wrongCredentialsBurst = 100
	// largestUploadsInMemory is how many uploads of the largest allowed size fit in memory at once.
	largestUploadsInMemory = 4
	// decodersPerCore is how many uploads are decoded and worked on at once, for each core.
	decodersPerCore = 2
	// ipv6SubnetBits is the length of the prefix within which an IPv6 host can choose its own address.
	ipv6SubnetBits = 64
)

// limits keeps any one caller from using up the server.
type limits struct {
	// requests limits the rate of each caller. It is nil if there is no limit.
	requests *access.Limit
	// wrongCredentials limits the failed attempts of each [addressBlock].
	wrongCredentials *access.Limit
	uploadMemory     memoryBudget
	decoders         *semaphore.Weighted
	exports          *semaphore.Weighted
}

func newLimits(cfg *config.HTTP) limits {
	l := limits{
		wrongCredentials: access.NewLimit(1, wrongCredentialsBurst),
		uploadMemory:     newMemoryBudget(largestUploadsInMemory * maxUploadBytes(cfg)),
		decoders:         semaphore.NewWeighted(decodersPerCore * int64(config.Cores)),
		exports:          semaphore.NewWeighted(maxExports),
	}
	if cfg.RequestsPerSecond > 0 {
		l.requests = access.NewLimit(float64(cfg.RequestsPerSecond), burstSeconds*cfg.RequestsPerSecond)
	}
	return l
}

func maxUploadBytes(cfg *config.HTTP) int64 { return cfg.MaxUploadMB << 20 }

// allowRequest counts a request, and tells whether its caller is within the rate limit.
// The administrator and the command line have no limit, since they import and measure in bulk.
func (l limits) allowRequest(caller access.Caller) bool {
	if l.requests == nil || caller.Via == access.BuiltIn {
		return true
	}
	return l.requests.Spend(caller.Via + "\x00" + caller.Name)
}

// callerAddress believes X-Forwarded-For only as far as the trusted proxies wrote it.
func callerAddress(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		mask := net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen())
		trust = append(trust, echo.TrustIPRange(&net.IPNet{IP: proxy.Addr().AsSlice(), Mask: mask}))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

// addressBlock returns the addresses that count as one sender: a single one in IPv4, and a whole subnet in IPv6.
func addressBlock(address string) string {
	ip, err := netip.ParseAddr(address)
	if err != nil || !ip.Is6() {
		return address
	}
	return netip.PrefixFrom(ip, ipv6SubnetBits).Masked().String()
}
