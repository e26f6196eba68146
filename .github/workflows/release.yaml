# Publishes the image, the chart and the tarballs of a tag such as v0.1.0. docs/development.md says what it needs.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  REGISTRY: ${{ vars.REGISTRY }}
  IMAGE: ${{ vars.REGISTRY }}/${{ vars.REGISTRY_NAMESPACE }}/ebb
  CHARTS: oci://${{ vars.REGISTRY }}/${{ vars.REGISTRY_NAMESPACE }}/charts

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.check.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the chart's version
        id: check
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -Fx "version: $version" charts/ebb/Chart.yaml
          grep -Fx "appVersion: $version" charts/ebb/Chart.yaml
          echo "version=$version" >>"$GITHUB_OUTPUT"

  tarball:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: "25"}
      - name: Build
        env:
          VERSION: ${{ needs.version.outputs.version }}
        run: |
          ./ebb agent --help
          dist/pack "$VERSION"
          test "$(dist/target/ebb/bin/ebb --version)" = "ebb $VERSION"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/target/*.tar.gz
          if-no-files-found: error

  publish:
    needs: [version, tarball]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v5
        with: {path: "${{ runner.temp }}/release", merge-multiple: true}
      # Helm reads Docker's credentials too.
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.REGISTRY }}
          username: ${{ secrets.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Image
        run: docker buildx build --platform linux/amd64,linux/arm64 --tag "$IMAGE:$VERSION" --push .
      - name: Chart and manifest
        run: |
          sed -i "s|localhost/ebb|$IMAGE|" charts/ebb/values.yaml daemonset.yaml
          cp daemonset.yaml "$RUNNER_TEMP/release"
          helm package charts/ebb --destination "$RUNNER_TEMP/release"
          helm push "$RUNNER_TEMP/release/ebb-$VERSION.tgz" "$CHARTS"
      - name: Release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP/release"
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag \
            --notes-file "$GITHUB_WORKSPACE/CHANGELOG.md" -- *
