# What the identity rules take for ordinary. Each value is a list of lower-case words, set apart by white space.

# Very common surnames outside the census list, and people whom methods are named after.
surnames: >-
  abdullah agarwal ahmad ahmed alam ali almeida alves andersen andersson banerjee bauer becker bernard bianchi
  carvalho chan chatterjee cheung chiu choi chopra chow chowdhury chung cohen colombo costa das demir devi dubois
  durand eriksson esposito fernandes ferrari ferreira fischer friedman ghosh gomes gupta hansen hassan hoffmann hong
  hossain hsieh hsu hussain hussein huynh hwang ibrahim inoue islam ito ivanov ivanova iyer jain jang jansen janssen
  jensen jeong johansson joshi jung kang karlsson kato kaur kaya khan kim kimura klein kobayashi koch kowalski kumar
  kuznetsov kwon lam larsen larsson lau laurent lefebvre leung levy lim martins mehta meier meyer mishra mohamed
  mohammed moreau moreno mueller muhammad muller nair nakamura neumann nguyen nielsen nilsson novak nowak oliveira
  pereira petrov pham popov rahman rao reddy ricci richter rodrigues romano rossi russo sahin saito santos sato schmid
  schmidt schmitt schneider schulz schwarz seo shah sharma shin silva singh smirnov sousa souza suzuki takahashi
  tanaka tran tsai verma wagner watanabe weber wong yadav yamada yamamoto yeung yilmaz yoo yoon yoshida zimmermann
  adam bayes bernoulli bessel boltzmann bonferroni brier cauchy dirichlet euler fleiss fourier gauss gibbs gini gumbel
  hamming hann hausdorff hilbert hough huber jaccard jacobi kalman kaplan kendall kruskal kullback lagrange laplace
  levenshtein mann markov mcnemar monte newton otsu pareto pearson poisson riemann shannon shapiro sobel spearman
  tukey turing viterbi welch whitney wiener wilcoxon xavier youden

# The commonest Chinese surnames, in pinyin.
chinese: >-
  bai cai cao chang chen cheng cui dai deng ding dong du duan fan fang feng fu gao gong gu guo han hao he hou hu huang
  jia jiang jin kang kong lai lei li liang liao lin liu long lu luo lv ma mao meng mo ni pan peng qian qin qiu ren shao
  shen shi song su sun tan tang tao tian wan wang wei wen wu xia xiang xiao xie xiong xu xue yan yang yao ye yi yin yu
  yuan zeng zhang zhao zheng zhong zhou zhu zou

# Models, datasets and tools whose names read as a person's or a lab's.
models: >-
  adam albert alpaca bart bert celeba claude dalle dino electra elmo ernie gemini gemma gitlab hubert isaac janus julia
  jupyterlab kimi kitti laion libero llama llava luna marco maria marian matlab mujoco openmmlab pascal qwen roberta sam
  vicuna waymo yolo baichuan hunyuan wenet

# Words of the trade that the dictionary lacks.
technical: >-
  admin anaconda api app apps args argv async auth backend bench bin bool cfg checkpoint checkpoints chexpert cifar
  ckpt ckpts cli coco colab conda conf config configs corpora cpu csv cuda cxr dataset datasets db debug demo dev dicom
  dir dirs doc docker docs dst embeddings env envs etc eval evals exp exps filename foo bar baz fs git github gpu gpus
  hdd hf hostname hpc html http https huggingface imagenet img imgs impl info init int jpg json jsonl jupyter kaggle
  lfs lib libs linux llm llms local localhost login lora lustre gpfs mamba max metadata min miniconda miniforge misc ml mlruns
  mnist mnt nfs nlp numpy nvme online os param params pdf physionet pkg pkgs png pred preds preprocessed pretrained
  proj py pytorch repo repos scratch sdk sif slurm sql src ssd ssh std stderr stdout str subdir sys temp tensorboard
  tensorflow tmp tmpdir todo tokenizer txt uid uri url usr util utils val var venv vlm vol vqa wandb web webmaster
  website wiki workdir workspace workspaces www xml yaml

# Accounts that stand for anybody, or that a hosted machine gives to everybody.
accounts: >-
  admin administrator all anon anonymised anonymized anonymous app appuser appveyor author authors azureuser bar
  build builder cdsw centos ci circleci codespace coder conda container data debian default demo dev developer
  docker ec2-user example foo git github gitlab-runner guest hadoop jdoe jenkins johndoe jovyan jupyter kaggle
  linuxbrew login mambauser me myname myself myuser myusername name nobody node nonroot notebook oai owner path person
  pi placeholder postgres public pyodide redacted researcher reviewer root runner runneradmin sagemaker-user sandbox
  shared somebody someone someuser spark studio-lab-user system test tester testuser travis ubuntu unknown user userid
  username users usr vagrant vscode vsts web_user whoever worker www www-data you

# What follows /home/ in a web site's routes.
routes: >-
  about account api assets components contact css dashboard docs download downloads en faq feed file files fonts help
  images img index js list logout main new news page pages profile search settings static styles view views

# Folders that people make inside their account.
work_folders: >-
  .cache .conda .local .venv anaconda anaconda3 cache checkpoints ckpt ckpts dataset datasets envs experiments hf_cache
  hf_models huggingface logs miniconda miniconda3 miniforge3 model models outputs pretrained pretrained_models results
  runs site-packages venv weights

# Roots that belong to the system, a container, a hosted notebook, a manual or a web site.
system_roots: >-
  api app applications assets bin blog boot content dev doc docs etc home images img kaggle lib lib64 library opt pages
  path private proc root run sbin src static sys system tmp usr v1 v2 v3 var wiki workspace workspaces www your

# The names in the hosts of publishers and indexes, which readers reach through a library.
publishers: >-
  aacrjournals acm acs aeaweb ahajournals aip ams annualreviews aps apa arxiv asce asme biomedcentral bmj cambridge cell
  clinicalkey cnki cochranelibrary degruyter doi ebsco ebscohost elsevier emerald gale galegroup heinonline ieee informs
  iop jamanetwork jhu jstor lexisnexis liebertpub lww mdpi nature nejm nih oreilly oup ovid pnas proquest rsc rsna
  sagepub science sciencedirect sciencemag scitation scopus siam springer statista tandfonline thelancet uptodate
  webofknowledge webofscience wiley worldscientific

# Services that put another site's host before their own, and serve everybody.
relays: >-
  akamaiedge akamaized amazonaws ampproject azureedge azurewebsites cdn cloudflare cloudfront edgekey edgesuite fastly
  github googleapis herokuapp netlify readthedocs sci-hub translate vercel wp

# Labels of hosts that manuals invent.
sample_hosts: anonymous example invalid localhost myuniversity university youruniversity yourschool yourlibrary

# An author, owner or company field that holds nothing but these words names nobody.
nobody: >-
  a about admin administrator adobe al all an and anon anonymised anonymity anonymized anonymous apache at author
  authors benchmark blind blinded by calc com community company computer contributor contributors copyright corp
  corporation creator daemon dataset de default developer developers distiller doe double during editor et example
  excel exceljs first firstname for full generated gnu google group guest here hidden holder holders home hospital hp
  id inc inkscape institute institution jane john lab last lastname latex libreoffice maintainer maintainers matplotlib
  me microsoft model n na name names nan neurips no nobody none not null of office omitted openoffice openpyxl org
  organisation organization other others our owner pandas pandoc paper pc peer person phpspreadsheet placeholder poi
  powerpoint pptxgenjs project python docx pptx redacted removed reportlab research reserved review reviewer reviewers
  rights root runner s second sheetjs staff submission system tbd team test tex the this to todo ubuntu un named under
  undisclosed university unknown unnamed unspecified untitled user username users wheel windows withheld word writer x
  xlsxwriter your autor auteur autore benutzer utilisateur usuario utente aaai acl cvpr eccv emnlp iccv iclr icml miccai
  acer asus dell hewlett packard lenovo hyperref pdftex with gpt chatgpt doxygen address affiliation email line third

# Authors that libraries write into the files that they make.
template_authors:
  - steve canny
  - microsoft account

# Mail providers whose domain says nothing about its users. A word with no dot stands for any ending.
mail_providers: >-
  126.com 139.com 163.com aliyun.com aol att.net bk.ru comcast.net daum.net duck.com fastmail foxmail.com free.fr
  gmail.com gmx googlemail.com hanmail.net hey.com hotmail icloud.com inbox.ru laposte.net libero.it live mac.com
  mail.com mail.ru mailbox.org me.com msn.com naver.com orange.fr outlook pm.me posteo proton.me protonmail qq.com
  rediffmail.com seznam.cz sina sohu.com t-online.de tuta.io tutanota users.noreply.github.com
  users.noreply.gitlab.com users.noreply.huggingface.co web.de wp.pl yahoo yandex yeah.net ymail.com zoho.com
  acm.org ieee.org

# Mailboxes of an office or a list, not of a person.
offices: >-
  abuse admin announce api board bug bugs chair chairs community conduct contact data dev devel developers discuss
  discussion enquiries feedback hello help helpdesk info inquiries legal licensing list lists mail maintainers office
  opensource postmaster press privacy sales security service support team users webmaster

# Domains at which no author has an address, and those of hosting services, whose desks are nobody's.
venues: aaai aclweb aclrollingreview iclr icml miccai neurips nips openreview thecvf
platforms: arxiv figshare github huggingface kaggle mlcommons openml physionet zenodo

# Copyright holders that stand for a public library, whose headers are copied along with its code.
library_teams:
  - free software
  - huggingface
  - hugginface
  - hugging face
  - google ai language team
  - tensorflow authors
  - tensorflow datasets authors
  - tensor2tensor authors
  - jax authors
  - flax authors
  - fairseq authors
  - facebook
  - openmmlab
  - monai consortium
  - python software foundation
  - apache software foundation

# Mailboxes and domain labels that stand for anybody.
sample_mail: >-
  abc address anon anonymised anonymized anonymous author bar baz company domain donotreply email example first
  firstname foo git host hostname institution invalid jane jdoe john johndoe doe last lastname localdomain localhost
  me my mycompany mydomain myemail name no nobody noreply org placeholder redacted remote reply sample server
  somebody someone something somewhere test uni univ university user username xxx xyz you your yourcompany yourdomain
  youremail yourname firstauthor secondauthor cranberry-lemon

# Endings of mail domains. Those that are also attributes or file types (.to, .py, .sh, .md, .so) are left out.
endings: >-
  ac ae ai ar at au bd be bg biz br by ca cat cc ch cl cn co com cu cy cz de dev dk dz ec edu ee eg es et eu fi fm fr
  gh gov gr hk hr hu id ie il in info int io iq ir is it jo jp ke kr kw kz lb lk lt lu lv ma me mil mo mt mx my net ng
  nl no np nz om org pe ph pk pl pt qa ro rs ru rw sa se sg si sk tech th tn tr tw tz ua ug uk us uy ve vn xyz za

# Passwords of manuals and of fresh installations.
sample_passwords: admin changeme example guest mysql pass passwd password postgres pwd root secret test tiger user

# Words around a name that are no part of it.
titles: dr prof professor mr mrs ms mx jr sr ii iii iv phd md msc
particles: af al bin binti da das de del della den der di do dos du el ibn la le te ten ter van von y zu

# Short words that a name is glued to, and words that make another name or a place of it.
glue: al and app by cpu dev dir env et etal exp for gpu lab log net new of old our pc run set the tmp
name_endings: >-
  bang berg borough bridge brook burg bury dale fang field ford gang hang haven hill land ling long ping shire sing song
  stein stone town wick wood worth

# Words of an organisation's name, each with the forms that it is shortened to or translated as.
organization_words:
  - university univ uni universitat universitaet universite universidad universidade universita universiteit
  - institute inst institut instituto istituto
  - technology tech technol
  - laboratory lab labs laboratories
  - center centre ctr
  - department dept
  - hospital hosp
  - medical med
  - medicine med
  - national natl nat
  - science sci sciences
  - college coll
  - school sch
  - research res
  - saint st
  - group
  - clinic
  - health
# Words that many organisations share, and that an English dictionary lacks.
institutional: >-
  akademie autonoma catolica centro deutsche deutsches ecole escola escuela federale hochschule hopital hospitalier
  informatik klinik klinikum nacional nationale nazionale normale politecnica politecnico polytechnique recherche
  superieure superior technische tecnica tecnologico universitaire universitario universitatsklinikum zentrum
linking_words: a and at de del der di for fur in la of the und
legal_forms: ab ag bv co corp corporation gmbh inc llc ltd plc sa

# Phrases in which an organisation's name says nothing about the authors.
phrases:
  - mit license
  - mit licence
  - mit licensed
  - mit style
  - mit bih
  - mit 0
  - mit no attribution
  - license mit
  - licence mit
  - licenses mit
  - license identifier mit
  - license text mit
  - under the mit
  - under mit
  - spdx org licenses mit
  - berkeley software distribution
  - berkeley db
  - berkeley segmentation
  - berkeley deepdrive
  - stanford cars
  - stanford dogs
  - stanford alpaca
  - stanford corenlp
  - stanford sentiment
  - stanford question answering
  - stanford natural language inference
  - oxford pets
  - oxford flowers
  - oxford iiit
  - oxford comma
  - penn treebank
  - caltech 101
  - caltech 256
  - nyu depth
  - harvard dataverse
  - dataverse harvard edu
  - microsoft office
  - microsoft word
  - microsoft excel
  - microsoft powerpoint
  - microsoft windows
  - microsoft coco
  - microsoft com office
  - schemas microsoft com
  - google colab
  - google drive
  - google cloud
  - google protobuf
  - import google
  - from google colab
  - nvidia smi
  - amazon s3
  - amazon web services
  - amazon mechanical turk
  - ns adobe com

# Folders that hold other people's code.
vendored: 3rdparty 3rd_party extern external externals third-party third_party thirdparty vendor vendored _vendor

# Folders of installed packages, and libraries that research code often carries a copy of.
libraries: >-
  dist-packages node_modules site-packages
  bzlib coco-caption coco_caption cocoapi detectron2 fairseq lm-evaluation-harness lm_eval mmcv mmdet mmseg
  mosesdecoder pybind11 pyciderevalcap pycocoevalcap pycocotools timm zlib

# Companies whose products everybody uses, so that their name or domain alone says nothing of an author.
vendors: >-
  adobe alibaba amazon anthropic apple baidu bytedance cohere databricks deepmind deepseek facebook fb github google
  huawei huggingface ibm intel meta microsoft mistral nvidia openai salesforce samsung tencent
# Sites whose bare address belongs to nobody in particular.
shared_sites: >-
  aclanthology.org arxiv.org discord.com doi.org figshare.com github.com gitlab.com huggingface.co kaggle.com
  openreview.net osf.io paperswithcode.com physionet.org pypi.org twitter.com x.com youtube.com zenodo.org
