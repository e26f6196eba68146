# Stands in for eclipse-temurin:25-jdk: this machine's JDK.
FROM localhost/base:lab
COPY --from=jdk . /opt/java
COPY --from=security cacerts /tmp/cacerts
RUN rm /opt/java/lib/security/cacerts && mv /tmp/cacerts /opt/java/lib/security/
ENV JAVA_HOME=/opt/java
