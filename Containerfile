# An image for CI jobs: kustochart, and the programs that it runs.
#
#   podman build --build-arg REPOSITORY=OWNER/NAME --tag kustochart .

# The release of Alpine settles the versions of Helm and kustomize.
FROM alpine:3.23

RUN apk add --no-cache ca-certificates curl git gnupg helm kustomize openssh-client

# A mounted checkout belongs to another user, and git would refuse to read it.
RUN git config --system safe.directory '*'

# Where kustochart is released: OWNER/NAME on github.com, or a URL.
ARG REPOSITORY
# By default, the version of this checkout, with the sum that its release lists.
ARG VERSION
ARG SHA256
COPY install.sh /usr/local/share/kustochart/
RUN sh /usr/local/share/kustochart/install.sh ${VERSION:+--version "$VERSION"} \
    --repository "$REPOSITORY" --sha256 "$SHA256" --to /usr/local/bin/

WORKDIR /work
# CI systems start a shell in the image, which an ENTRYPOINT would get in the way of.
CMD ["kustochart", "--help"]
