AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Docket. Bills dropped in Slack are read, filed once and answered.

# A parameter or output named TimeZone is the variable DOCKET_TIME_ZONE, and so on. That is how
# `docket --stack` gets the worker's settings. Secrets are in Parameter Store, under SecretsPath.
Parameters:
  TimeZone:
    Description: The books' time zone, such as Europe/Berlin.
    Type: String
    Default: UTC
    AllowedPattern: "[A-Za-z0-9_+/-]+"
  Locale:
    Description: Decides between 3 April and 4 March, such as en-US or de-DE. Optional.
    Type: String
    Default: ""
  OwnCompany:
    Description: Your own company's names, which are never taken for the vendor. Optional.
    Type: String
    Default: ""
  OwnTaxId:
    Description: Your VAT or GST number. Without it, no tax is reclaimable. Optional.
    Type: String
    Default: ""
  HomeCurrency:
    Description: The currency of the books, if it is not that of the locale's country. Optional.
    Type: String
    Default: ""
  YearStart:
    Description: The month in which the financial year begins, such as April. Optional.
    Type: String
    Default: ""
  Mailbox:
    Description: The mailbox that bills are sent to, as imaps://USER@HOST/FOLDER. Optional.
    Type: String
    Default: ""
  MailSenders:
    Description: Addresses and domains whose mail may be filed unaided, with commas. Optional.
    Type: String
    Default: ""
  MailChannel:
    Description: The id of a Slack channel for the outcomes of mail. Optional.
    Type: String
    Default: ""
  MailDailyCap:
    Description: The most messages taken in a day. Optional.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  AlarmEmail:
    Description: Where alarms are sent. Optional.
    Type: String
    Default: ""
    AllowedPattern: '|[^@\s]+@[^@\s]+'
    ConstraintDescription: must be an email address, or empty
  ApprovalLimit:
    Description: Bills above this wait for a person, such as 1000, or 1000 EUR, 1200 USD. Optional.
    Type: String
    Default: ""
  Reviewers:
    Description: Slack member ids of those who see and decide everything, with commas. Empty for the workspace's admins.
    Type: String
    Default: ""
  Categories:
    Description: Your own list of categories. Optional.
    Type: String
    Default: ""
  DigestChannel:
    Description: The id of a Slack channel for the digest. Optional.
    Type: String
    Default: ""
  DigestHour:
    Description: The hour of the digest, from 0 to 23, or off.
    Type: String
    Default: "9"
    AllowedPattern: "off|1?[0-9]|2[0-3]"
  ModelProvider:
    Description: Who runs a model for documents that the rules cannot read.
    Type: String
    Default: none
    AllowedValues: [none, bedrock, anthropic, openai]
  ModelId:
    Description: The provider's id for the model. Needed unless the provider is none.
    Type: String
    Default: ""
  ModelUrl:
    Description: The model's base URL, if it is not the provider's own. Optional.
    Type: String
    Default: ""
  ModelDailyCap:
    Description: The most model calls in a day. Optional.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  DriveFolder:
    Description: The id or URL of a Google Drive folder for filed copies. Optional.
    Type: String
    Default: ""
  Sheet:
    Description: The id or URL of a Google Sheet for the ledger. Optional.
    Type: String
    Default: ""
  AuditTab:
    Description: Whether the Sheet also gets a tab of audit entries.
    Type: String
    Default: "no"
    AllowedValues: ["no", "yes"]
  TextMessages:
    Description: Whether workflows may send text messages through SNS.
    Type: String
    Default: "no"
    AllowedValues: ["no", "yes"]
  Architecture:
    Description: Must match ARCHITECTURE at `sam build`.
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
  WorkerConcurrency:
    Description: Jobs at once. A new account may allow 10 functions in all, and the ingress needs some.
    Type: Number
    Default: 5
    MinValue: 2
    MaxValue: 1000
  CacheSize:
    Description: Finished deliveries that each worker remembers. 0 turns the cache off.
    Type: Number
    Default: 10000
    MinValue: 0
    MaxValue: 1000000
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
  GoogleApiUrl:
    Description: Replaces Google's origins, for a stand-in. Optional.
    Type: String
    Default: ""
  SlackApiUrl:
    Description: Replaces https://slack.com/api, for a stand-in. Optional.
    Type: String
    Default: ""
  RatesUrl:
    Description: Replaces the ECB's origin, for a stand-in. With none, rates are never fetched. Optional.
    Type: String
    Default: ""
  RestoredTable:
    Description: A table restored from a backup, to use in place of the stack's own. Optional.
    Type: String
    Default: ""

Rules:
  ModelIsNamed:
    RuleCondition: !Not [!Equals [!Ref ModelProvider, none]]
    Assertions:
      - Assert: !Not [!Equals [!Ref ModelId, ""]]
        AssertDescription: Give a ModelId, or set ModelProvider to none.

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasModel: !Not [!Equals [!Ref ModelProvider, none]]
  UsesBedrock: !Equals [!Ref ModelProvider, bedrock]
  SendsTextMessages: !Equals [!Ref TextMessages, "yes"]
  IsRestored: !Not [!Equals [!Ref RestoredTable, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    Environment:
      Variables:
        DOCKET_STACK_NAME: !Ref AWS::StackName
        DOCKET_TABLE: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
        DOCKET_BUCKET: !Ref Files
        DOCKET_QUEUE_URL: !Ref Jobs
        DOCKET_DEAD_LETTER_QUEUE_URL: !Ref DeadLetters
        DOCKET_SECRETS_PATH: !Sub /docket/${AWS::StackName}
        DOCKET_TIME_ZONE: !Ref TimeZone
        DOCKET_LOCALE: !Ref Locale
        DOCKET_OWN_TAX_ID: !Ref OwnTaxId
        DOCKET_HOME_CURRENCY: !Ref HomeCurrency
        DOCKET_YEAR_START: !Ref YearStart
        DOCKET_REVIEWERS: !Ref Reviewers
        DOCKET_CATEGORIES: !Ref Categories
        DOCKET_APPROVAL_LIMIT: !Ref ApprovalLimit
        DOCKET_SLACK_API_URL: !Ref SlackApiUrl
        DOCKET_TEXT_MESSAGES: !Ref TextMessages

Resources:
  # ---- Functions

  Ingress:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      Description: Verifies requests from Slack and the API, and enqueues their work.
      CodeUri: functions/ingress
      Role: !GetAtt IngressRole.Arn
      # Memory buys CPU, and Slack allows three seconds for a cold start and the answer.
      MemorySize: 512
      Timeout: 30
      LoggingConfig: { LogGroup: !Ref IngressLogs }

  # Public, since every route but /health checks a Slack signature or an API key itself. As
  # FunctionUrlConfig, it would end a `sam deploy --guided` that takes the default answers.
  IngressUrl:
    Type: AWS::Lambda::Url
    Properties: { TargetFunctionArn: !Ref Ingress, AuthType: NONE }

  IngressUrlPublicPermissions:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Ingress
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  IngressURLInvokeAllowPublicAccess:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Ingress
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true

  # A function of its own, so that Slack's cold start carries no pages and the pages hold no secret.
  Console:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      Description: The web console.
      CodeUri: functions/console
      Role: !GetAtt ConsoleRole.Arn
      MemorySize: 1024
      Timeout: 60
      LoggingConfig: { LogGroup: !Ref ConsoleLogs }

  # Public, since every page but the sign-in checks a session itself.
  ConsoleFunctionUrl:
    Type: AWS::Lambda::Url
    Properties: { TargetFunctionArn: !Ref Console, AuthType: NONE }

  ConsoleUrlPublicPermissions:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Console
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  ConsoleURLInvokeAllowPublicAccess:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Console
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true

  Worker:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      Description: Reads, files and answers. Also runs the sweep.
      CodeUri: functions/worker
      Role: !GetAtt WorkerRole.Arn
      # A whole CPU, and room for OCR beside a 50 MB file.
      MemorySize: 2048
      # JOB_TIME in the core. A lease ends LEASE_MARGIN after it.
      Timeout: 300
      # The worker feeds its own queue. The journal's attempt counts are what bound that.
      RecursiveLoop: Allow
      LoggingConfig: { LogGroup: !Ref WorkerLogs }
      Environment:
        Variables:
          DOCKET_MODEL: !If [HasModel, !Sub "${ModelProvider}:${ModelId}", none]
          DOCKET_MODEL_URL: !Ref ModelUrl
          DOCKET_MODEL_DAILY_CAP: !Ref ModelDailyCap
          DOCKET_DIGEST_CHANNEL: !Ref DigestChannel
          DOCKET_DIGEST_HOUR: !Ref DigestHour
          DOCKET_OWN_COMPANY: !Ref OwnCompany
          DOCKET_AUDIT_TAB: !Ref AuditTab
          DOCKET_DRIVE_FOLDER: !Ref DriveFolder
          DOCKET_SHEET: !Ref Sheet
          DOCKET_GOOGLE_API_URL: !Ref GoogleApiUrl
          DOCKET_MAILBOX: !Ref Mailbox
          DOCKET_MAIL_SENDERS: !Ref MailSenders
          DOCKET_MAIL_CHANNEL: !Ref MailChannel
          DOCKET_MAIL_DAILY_CAP: !Ref MailDailyCap
          DOCKET_RATES_URL: !Ref RatesUrl
          DOCKET_CACHE_SIZE: !Ref CacheSize
          # For `/docket console`. Among the Globals, it would make the console depend on itself.
          DOCKET_CONSOLE_URL: !GetAtt ConsoleFunctionUrl.FunctionUrl
      Events:
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt Jobs.Arn
            # A file that exhausts the memory then spends only its own attempts.
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            # Reserved concurrency would throttle, and a throttled message spends a receive.
            ScalingConfig: { MaximumConcurrency: !Ref WorkerConcurrency }
        Sweep:
          Type: Schedule
          Properties:
            # Straight to the function, so that a backlog cannot delay it.
            Schedule: rate(5 minutes)
            Input: '{"job":"sweep"}'

  # ---- Queues

  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      # Six worker timeouts. It applies only if a worker dies: any other retry sets its own wait.
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetters.Arn
        # Every attempt, and the waits for other workers' leases, which also spend receives.
        maxReceiveCount: 50

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      # A message keeps its age when it moves here, so this must be the longer retention.
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  # ---- The books. They outlive the stack.

  Journal:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      DeletionProtectionEnabled: true
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }
      AttributeDefinitions:
        - { AttributeName: stream, AttributeType: S }
        - { AttributeName: number, AttributeType: "N" }
        - { AttributeName: kind_shelf, AttributeType: S }
        - { AttributeName: kind_position, AttributeType: S }
        - { AttributeName: group_shelf, AttributeType: S }
        - { AttributeName: group_position, AttributeType: S }
        - { AttributeName: status_shelf, AttributeType: S }
        - { AttributeName: status_position, AttributeType: S }
        - { AttributeName: due_shelf, AttributeType: S }
        - { AttributeName: due_position, AttributeType: S }
      KeySchema:
        - { AttributeName: stream, KeyType: HASH }
        - { AttributeName: number, KeyType: RANGE }
      # With keys only, an append writes to an index only when the stream moves within it.
      GlobalSecondaryIndexes:
        - IndexName: kind
          Projection: { ProjectionType: KEYS_ONLY }
          KeySchema:
            - { AttributeName: kind_shelf, KeyType: HASH }
            - { AttributeName: kind_position, KeyType: RANGE }
        - IndexName: group
          Projection: { ProjectionType: KEYS_ONLY }
          KeySchema:
            - { AttributeName: group_shelf, KeyType: HASH }
            - { AttributeName: group_position, KeyType: RANGE }
        - IndexName: status
          Projection: { ProjectionType: KEYS_ONLY }
          KeySchema:
            - { AttributeName: status_shelf, KeyType: HASH }
            - { AttributeName: status_position, KeyType: RANGE }
        - IndexName: due
          Projection: { ProjectionType: KEYS_ONLY }
          KeySchema:
            - { AttributeName: due_shelf, KeyType: HASH }
            - { AttributeName: due_position, KeyType: RANGE }

  Files:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      VersioningConfiguration: { Status: Enabled }
      OwnershipControls:
        Rules: [{ ObjectOwnership: BucketOwnerEnforced }]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      # A browser puts large uploads here, to a presigned URL. Naming the console's own origin would
      # make the bucket and the console depend on each other.
      CorsConfiguration:
        CorsRules:
          - AllowedOrigins: [!Sub "https://*.lambda-url.${AWS::Region}.on.aws"]
            AllowedMethods: [PUT]
            AllowedHeaders: ["*"]
      LifecycleConfiguration:
        Rules:
          - Id: ForgetStagedUploads
            Status: Enabled
            Prefix: staged/
            ExpirationInDays: 30
            NoncurrentVersionExpiration: { NoncurrentDays: 30 }

  FilesPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Files
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Files.Arn, !Sub "${Files.Arn}/*"]
            Condition:
              Bool: { aws:SecureTransport: "false" }

  # ---- Roles. Lambda itself makes the calls in a statement whose Sid starts with ForLambda.
  # A test checks that the function makes every other call.

  IngressRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { Service: lambda.amazonaws.com }
      Policies:
        - PolicyName: ingress
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ForLambdaLogs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt IngressLogs.Arn
              - Sid: ReadSecrets
                Effect: Allow
                Action: ssm:GetParameter
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/slack-signing-secret
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/slack-bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/config
              - Sid: AppendToJournal
                Effect: Allow
                Action: [dynamodb:PutItem, dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
                Resource:
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/*
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
              - Sid: Enqueue
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Jobs.Arn
              - Sid: OpenConnection
                Effect: Allow
                Action: sqs:GetQueueAttributes
                Resource: !GetAtt Jobs.Arn
              - Sid: StoreUploads
                Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub ${Files.Arn}/originals/*
                  - !Sub ${Files.Arn}/staged/*
                  - !Sub ${Files.Arn}/statements/*
                  - !Sub ${Files.Arn}/edited/*
              - Sid: ServeOriginals
                Effect: Allow
                Action: s3:GetObject
                Resource: !Sub ${Files.Arn}/originals/*
              # To see that a staged file has come, and that no other has taken its place.
              - Sid: FindStagedUploads
                Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: !GetAtt Files.Arn
                Condition:
                  StringLike: { s3:prefix: staged/* }

  ConsoleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { Service: lambda.amazonaws.com }
      Policies:
        - PolicyName: console
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ForLambdaLogs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt ConsoleLogs.Arn
              - Sid: AppendToJournal
                Effect: Allow
                Action: [dynamodb:PutItem, dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
                Resource:
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/*
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
              - Sid: Enqueue
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Jobs.Arn
              - Sid: StoreUploads
                Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub ${Files.Arn}/originals/*
                  - !Sub ${Files.Arn}/edited/*
                  - !Sub ${Files.Arn}/statements/*
                  - !Sub ${Files.Arn}/staged/console/*
              - Sid: ShowFiles
                Effect: Allow
                Action: s3:GetObject
                Resource: [!Sub "${Files.Arn}/originals/*", !Sub "${Files.Arn}/pictures/*"]
              # Without it, a picture that must be drawn again would look like a broken role.
              - Sid: TellMissingFromDenied
                Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Files.Arn

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { Service: lambda.amazonaws.com }
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: ForLambdaLogs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt WorkerLogs.Arn
              - Sid: ForLambdaPolling
                Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Jobs.Arn
              - Sid: ReadSecrets
                Effect: Allow
                Action: ssm:GetParameter
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/slack-bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/config
                  # `docket settings set` can turn on a model or Google with no deploy.
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/google-credentials
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/model-key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/docket/${AWS::StackName}/mailbox-password
              - Sid: AppendToJournal
                Effect: Allow
                Action: [dynamodb:PutItem, dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
                Resource:
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
                  - !Sub
                    - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/*
                    - Name: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
              - Sid: Enqueue
                Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Jobs.Arn
              - Sid: BackOff
                Effect: Allow
                Action: sqs:ChangeMessageVisibility
                Resource: !GetAtt Jobs.Arn
              - Sid: RescueDeadLetters
                Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage]
                Resource: !GetAtt DeadLetters.Arn
              - Sid: KeepFiles
                Effect: Allow
                Action: [s3:PutObject, s3:GetObject]
                Resource: !Sub ${Files.Arn}/*
              - Sid: RemoveCopies
                Effect: Allow
                Action: s3:DeleteObject
                Resource:
                  - !Sub ${Files.Arn}/filed/*
                  - !Sub ${Files.Arn}/voided/*
                  # One that turns out to be no statement.
                  - !Sub ${Files.Arn}/statements/*
              - Sid: FindReplacedUploads
                Effect: Allow
                Action: s3:ListBucketVersions
                Resource: !GetAtt Files.Arn
                Condition:
                  StringLike: { s3:prefix: staged/* }
              # Without it, S3 answers 403 for a missing file, which looks like a broken role.
              - Sid: TellMissingFromDenied
                Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Files.Arn
              - !If
                - UsesBedrock
                - Sid: AskModel
                  Effect: Allow
                  Action: bedrock:InvokeModel
                  # An inference profile may route to its model in any region.
                  Resource:
                    - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:*inference-profile/*
                - !Ref AWS::NoValue
              - !If
                - SendsTextMessages
                - Sid: SendTextMessages
                  Effect: Allow
                  Action: sns:Publish
                  # A phone number has no ARN. This allows numbers, and no topic.
                  NotResource: !Sub arn:${AWS::Partition}:sns:*:*:*
                - !Ref AWS::NoValue
              - !If
                - SendsTextMessages
                - Sid: DeliverTextMessages
                  Effect: Allow
                  # SNS hands each message to End User Messaging, with this role's rights.
                  Action: sms-voice:SendTextMessage
                  Resource: "*"
                  Condition:
                    StringEquals: { aws:CalledViaLast: sns.amazonaws.com }
                - !Ref AWS::NoValue

  # ---- Logs, alarms and the dashboard. docs/operations.md has an entry for each alarm.

  IngressLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /docket/${AWS::StackName}/ingress
      RetentionInDays: !Ref LogRetentionDays

  ConsoleLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /docket/${AWS::StackName}/console
      RetentionInDays: !Ref LogRetentionDays

  WorkerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /docket/${AWS::StackName}/worker
      RetentionInDays: !Ref LogRetentionDays

  Alarms:
    Type: AWS::SNS::Topic

  AlarmsByEmail:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref Alarms
      Protocol: email
      Endpoint: !Ref AlarmEmail

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A job reached the dead-letter queue. See docs/operations.md#dead-letters
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      # The sweep's own count: it may take a message away before SQS reports it.
      Namespace: Docket
      MetricName: DeadLetters
      Dimensions: [{ Name: Stack, Value: !Ref AWS::StackName }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  StuckDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweep is not rescuing dead letters. See docs/operations.md#stuck-dead-letters
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      # Not its age, which leaves out a message that was received three times. One that a sweep
      # hides and cannot rescue fails that sweep, and so sounds SilentSweepAlarm.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt DeadLetters.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 4
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  FailedDocumentsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Work ran out of attempts. See docs/operations.md#failed-documents
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      Namespace: Docket
      MetricName: OutOfAttempts
      Dimensions: [{ Name: Stack, Value: !Ref AWS::StackName }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  IngressErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The ingress answered 5xx. See docs/operations.md#ingress-errors
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Url5xxCount
      Dimensions: [{ Name: FunctionName, Value: !Ref Ingress }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  QueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A job is over 45 minutes old. See docs/operations.md#queue-age
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{ Name: QueueName, Value: !GetAtt Jobs.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2700
      TreatMissingData: notBreaching

  SilentSweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No sweep has finished in 20 minutes. See docs/operations.md#silent-sweep
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]
      Namespace: Docket
      MetricName: Sweeps
      Dimensions: [{ Name: Stack, Value: !Ref AWS::StackName }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 4
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"start": "-P1D", "widgets": [
          {"type": "alarm", "width": 24, "height": 3, "properties": {"title": "Alarms", "alarms": [
            "${DeadLettersAlarm.Arn}", "${StuckDeadLettersAlarm.Arn}", "${FailedDocumentsAlarm.Arn}",
            "${IngressErrorsAlarm.Arn}", "${QueueAgeAlarm.Arn}", "${SilentSweepAlarm.Arn}"]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Outcomes", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["Docket", "Filed", "Stack", "${AWS::StackName}"],
              ["Docket", "Duplicate", "Stack", "${AWS::StackName}"],
              ["Docket", "Review", "Stack", "${AWS::StackName}"],
              ["Docket", "Ignored", "Stack", "${AWS::StackName}"],
              ["Docket", "Refused", "Stack", "${AWS::StackName}"],
              ["Docket", "Failed", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Duplicates stopped, by layer", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["Docket", "StoppedByCache", "Stack", "${AWS::StackName}"],
              ["Docket", "StoppedByDelivery", "Stack", "${AWS::StackName}"],
              ["Docket", "StoppedByContent", "Stack", "${AWS::StackName}"],
              ["Docket", "StoppedByArtefact", "Stack", "${AWS::StackName}"],
              ["Docket", "StoppedByBill", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Time to an answer, p95", "region": "${AWS::Region}", "stat": "p95", "period": 300,
            "metrics": [
              ["Docket", "Latency", "Stack", "${AWS::StackName}"],
              ["AWS/Lambda", "UrlRequestLatency", "FunctionName", "${Ingress}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Queue", "region": "${AWS::Region}", "stat": "Maximum", "period": 300,
            "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${Jobs.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${Jobs.QueueName}", {"yAxis": "right"}]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Recovery and errors", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["Docket", "Sweeps", "Stack", "${AWS::StackName}"],
              ["Docket", "Resumed", "Stack", "${AWS::StackName}"],
              ["Docket", "DeadLetters", "Stack", "${AWS::StackName}"],
              ["Docket", "OutOfAttempts", "Stack", "${AWS::StackName}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Worker}"],
              ["AWS/Lambda", "Url5xxCount", "FunctionName", "${Console}"],
              ["AWS/Lambda", "Url5xxCount", "FunctionName", "${Ingress}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Model tokens", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["Docket", "ModelInputTokens", "Stack", "${AWS::StackName}"],
              ["Docket", "ModelOutputTokens", "Stack", "${AWS::StackName}"]]}}
        ]}

Outputs:
  Url:
    Description: Slack and the API reach Docket here.
    Value: !GetAtt IngressUrl.FunctionUrl
  ConsoleUrl:
    Description: The web console. For a link that signs you in, run docket console.
    Value: !GetAtt ConsoleFunctionUrl.FunctionUrl
  NextStep:
    Value: !Sub docket setup --stack ${AWS::StackName}
  StackName:
    Value: !Ref AWS::StackName
  Table:
    Value: !If [IsRestored, !Ref RestoredTable, !Ref Journal]
  Bucket:
    Value: !Ref Files
  QueueUrl:
    Value: !Ref Jobs
  DeadLetterQueueUrl:
    Value: !Ref DeadLetters
  SecretsPath:
    Value: !Sub /docket/${AWS::StackName}
  Model:
    Value: !If [HasModel, !Sub "${ModelProvider}:${ModelId}", none]
