# From the repository's root:
#
#	docker build -f deploy/container/Dockerfile --build-arg VERSION=0.1.0 -t akin:0.1.0 .

FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN GOARCH=$TARGETARCH deploy/build.sh "$VERSION" /out && mkdir /out/data /out/encoder
# ENCODER=yes adds the pretrained encoder, from huggingface.co or HF_ENDPOINT.
ARG ENCODER=no
ARG HF_ENDPOINT
RUN if [ "$ENCODER" = yes ]; then CGO_ENABLED=0 go run -trimpath . encoder pull --dir /out/encoder; fi

FROM gcr.io/distroless/static-debian13:nonroot
LABEL org.opencontainers.image.title="Akin" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /out/encoder /usr/share/akin/encoder
COPY --from=build /out/LICENSE /out/NOTICES /usr/share/doc/akin/
COPY --from=build /out/akin /usr/local/bin/akin
COPY --from=build --chown=65532:65532 /out/data /var/lib/akin
COPY deploy/akin.toml /etc/akin/akin.toml
ENV AKIN_CONFIG=/etc/akin/akin.toml AKIN_ENCODER=/usr/share/akin/encoder
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
VOLUME /var/lib/akin
EXPOSE 8470
ENTRYPOINT ["/usr/local/bin/akin"]
CMD ["serve"]
