# One image for the gateway, the services and the workers. Build it from the repository's root.
# The build stage needs a compiler, for gensim.
FROM python:3.14 AS build
RUN python -m venv /opt/exes
ENV PATH=/opt/exes/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source

# PyTorch's default build carries several gigabytes of CUDA. To leave that out, name an index that
# serves its CPU build, as PyTorch's install page gives it: --build-arg TORCH_INDEX=URL.
ARG TORCH_INDEX=
COPY constraints.txt .
RUN pip install --constraint constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch
COPY . .
RUN pip install --constraint constraints.txt . \
    && deploy/gensim.sh python \
    && site=$(python -c 'import site; print(site.getsitepackages()[0])') \
    && cp deploy/image/portable_cpu.py "$site" \
    && echo 'import portable_cpu; portable_cpu.choose()' >"$site/portable_cpu.pth" \
    && NUMBA_CACHE_DIR=/opt/exes/kernels python -m deploy.image.warm

FROM python:3.14-slim
RUN useradd --uid 10001 --no-create-home exes && install -d -m 700 -o exes -g exes /data
COPY --from=build /opt/exes /opt/exes
ENV PATH=/opt/exes/bin:$PATH EXES_HOME=/data HOME=/tmp
# Kernels that the image lacks, such as an extension's, are compiled into the writable folder.
ENV EXES_KERNELS=/opt/exes/kernels NUMBA_CACHE_DIR=/data/kernels
USER 10001:10001
WORKDIR /data
EXPOSE 8000
CMD ["exes", "serve", "--host", "0.0.0.0"]
